"""The estimator that users fit, save and diagnose with."""

import copy
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.exceptions import NotFittedError

from multialt.arrays import Floats, Labels, patient_weights
from multialt.cohort.cohort import Cohort
from multialt.cohort.frames import as_frame, with_names
from multialt.cohort.labels import match_label
from multialt.cohort.leaks import cohort_warnings, sample_of_fingerprints
from multialt.cohort.schema import Encoded, Role
from multialt.config.entries import Entry, parse_alternatives
from multialt.config.sections import DEFAULT_RULE, Weights
from multialt.config.settings import Config, load_config
from multialt.ensemble import influence, information
from multialt.ensemble.block import Block, Progress
from multialt.ensemble.diagnoses import Judgement, as_table, diagnosis_columns
from multialt.ensemble.guards import Guard, Ranges, levels_of
from multialt.ensemble.training import Training, encode_training
from multialt.ensemble.voters import build_electorate, build_voters, find_column
from multialt.errors import ConfigError, blaming, listed
from multialt.files import PathLike
from multialt.rules.ballot import Ballot, Truth
from multialt.rules.base import Decision, Rule
from multialt.state import PlainState
from multialt.store.model_file import save_model

_BUDGET = ("max_missed", "max_false_alarms", "confidence")


@dataclass(eq=False, repr=False)
class DiagnosticEnsemble(PlainState, ClassifierMixin, BaseEstimator, part="ensemble"):
    """Several alternatives learn from one cohort, and their majority says healthy, sick or needs-exam.

    Parameters
    ----------
    alternatives : list, optional
        Kinds by name, mappings as in YAML, classifiers, or (name, classifier) pairs. By default the
        standard vote.
    healthy : label, optional
        The healthy class. Either this or `differential` is needed.
    differential : bool, default False
        No class is healthy: tell the diseases apart.
    max_missed, max_false_alarms : float, default 0.05
        The error budget: P(healthy | truly sick) and P(sick | truly healthy).
    confidence : float, optional
        The probability with which each rate is to hold. By default they hold on average over cohorts.
    prevalence : float, optional
        The share of the sick that probabilities assume. By default the cohort's.
    rule : str, default "budgeted-majority"
        "majority", "min-loss", or a plugin's.
    rule_options : dict, optional
        The rule's other options, such as ``{"quorum": 5}``.
    weights : "auto", "given" or "learned", default "auto"
        "given" is each alternative's `weight`, so equal by default. "auto" is "learned" for the standard
        vote under a rule that weighs evidence, and "given" otherwise.
    cutoffs_by : str, optional
        A categorical column in each of whose subgroups the budget is to hold.
    id : str, optional
        The column that identifies a patient. It serves as `groups`, and heads the diagnoses.
    columns : {name: "numeric" | "categorical" | "ignore"}, optional
        Roles, where the guess is wrong.
    ranges : {name: (low, high)}, optional
        Plausible values, in place of the learnt ones.
    n_jobs : int, optional
        Threads; by default one for each core. It never changes a result.
    random_state : int, default 0
        Seeds the alternatives that draw random numbers.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    schema_ : Schema
        The measurements that were learnt from.
    left_out_ : dict
        Why each other column was not. It is not saved.
    target_ : str or None
        The column of labels, if the model learnt from a whole table.
    prevalence_ : float or None
        The share of the sick that `probability` assumes.
    rule_ : Rule
        The fitted rule. The default one has its cut-offs and each rate's upper bound in `promises_`.
    warnings_ : list of str
        What anyone who uses this model should know.
    """

    alternatives: Sequence[Any] | None = None
    healthy: Any = None
    differential: bool = False
    max_missed: float = 0.05
    max_false_alarms: float = 0.05
    confidence: float | None = None
    prevalence: float | None = None
    rule: str = DEFAULT_RULE
    rule_options: Mapping[str, Any] | None = None
    weights: Weights = "auto"
    cutoffs_by: str | None = None
    id: str | None = None
    columns: Mapping[str, Role] | None = None
    ranges: Ranges | None = None
    n_jobs: int | None = None
    random_state: int | None = 0

    @classmethod
    def from_config(cls, config: Config | Mapping[str, Any] | PathLike) -> Self:
        """Make an unfitted model from a YAML file, or from a dict of the same shape."""
        config = load_config(config)
        data, decision = config.data, config.decision
        options = decision.rule_and_options()[1]
        budget = {name: options.pop(name) for name in _BUDGET if name in options}
        unused = [*data.ignore, *filter(None, [data.site, data.target])]
        return cls(
            config.alternatives,
            healthy=data.healthy,
            differential=data.differential,
            prevalence=data.prevalence,
            rule=decision.rule,
            rule_options=options or None,
            weights=decision.weights,
            cutoffs_by=decision.cutoffs_by,
            id=data.id,
            columns=data.columns | dict.fromkeys(unused, "ignore") or None,
            ranges=data.ranges or None,
            random_state=config.evaluation.seed,
            **budget,
        )

    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from a cohort, with a warning for whatever a user should know.

        Parameters
        ----------
        X : DataFrame or array of shape (n_rows, n_columns)
            Numbers, categories and blanks. Identifiers, dates and free text are left out.
        y : array of shape (n_rows,)
        groups : array of shape (n_rows,), optional
            Each row's patient. A patient's rows are held out together and count once.
        """
        X = with_names(X)
        if groups is None and self.id is not None and not self._id_column(as_frame(X)):
            raise ConfigError(f"The id '{self.id}' is not a column of X. Add it, or pass groups=.")
        training = self.encode_cohort(X, y, groups)
        self.learn(training)
        labels, rows = training.classes[training.y], np.arange(len(training.y))
        notes = cohort_warnings(training.values, self.schema_, labels, rows, training.groups)
        roles = self._roles(as_frame(X)) if self.left_out_ else {}
        if guessed := {name: why for name, why in self.left_out_.items() if name not in roles}:
            notes.append(f"Left out: {listed(f'{name} ({why})' for name, why in guessed.items())}.")
        if training.unlabelled:
            notes.append(f"Left out {training.unlabelled:,} rows with no label.")
        for note in notes + self.warnings_:
            warnings.warn(note, stacklevel=2)
        return self

    def diagnose(self, X: Any, *, explain: bool = False) -> pd.DataFrame:
        """Diagnose each row by itself. Columns are matched by name, and only a bare array's by position.

        `X` is a table of pandas, Polars or Arrow, one patient as a dict or a Series, or a list of those.

        Returns
        -------
        DataFrame
            With X's index: the id if X has it, `outcome`, `diagnosis`, `candidates`, `probability`,
            `likelihood_ratio`, `reason`, and `vote_<name>` for each alternative and nested block. With
            `explain`, the reason also names the measurements that moved the evidence most.
        """
        frame = self._frame(X)
        encoded = self.schema_.encode(frame)
        judgement = self.judge(encoded)
        columns = diagnosis_columns(judgement, self.rule_, self.classes_)
        self.guard_.note_limits(encoded, columns["reason"])
        if explain:
            for row, moved in enumerate(influence.influence(encoded.values, self.guard_, self._weigh)):
                if row not in judgement.doubts:
                    columns["reason"][row] += influence.in_words(moved, self.guard_.names, self.differential)
        return as_table(self._id_column(frame) | columns, frame.index)

    def influence(self, X: Any) -> pd.DataFrame:
        """How far each measurement moved each row's evidence, compared with the cohort's usual value."""
        frame = self._frame(X)
        moved = influence.influence(self.schema_.encode(frame).values, self.guard_, self._weigh)
        return pd.DataFrame(moved, index=frame.index, columns=self.schema_.names)

    def predict_proba(self, X: Any) -> Floats:
        """Each class's probability, shape (n_rows, n_classes). No guard applies: `diagnose` has those."""
        frame = self._frame(X)
        return self._weigh(self.schema_.encode(frame).values).probabilities

    def predict(self, X: Any) -> Labels:
        """The likeliest class. It refers nobody and keeps no budget: `diagnose` does."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def save(self, path: PathLike) -> None:
        """Write the model file, atomically and readable by its owner alone."""
        self._check_fitted()
        save_model(self, path)

    # The steps of `fit` and `diagnose`, for the layers above.

    def encode_cohort(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Training:
        """Check and encode what `fit` is given."""
        frame = as_frame(X := with_names(X))
        self.n_features_in_ = frame.shape[1]
        self.__dict__.pop("feature_names_in_", None)
        if frame is X:
            self.feature_names_in_ = np.array([str(name) for name in frame.columns], dtype=object)
        if groups is None:
            groups = next(iter(self._id_column(frame).values()), None)
        return encode_training(frame, y, groups, self.healthy, self.differential, self._roles(frame))

    def for_cohort(self, cohort: Cohort) -> Self:
        """An unfitted copy that takes the roles and the id from a cohort as it was read."""
        fresh: Self = clone(self).set_params(columns=cohort.roles, id=cohort.id_name)
        return fresh

    def learn(self, training: Training, progress: Progress | None = None) -> Self:
        """Fit quietly to an encoded cohort."""
        entries, rule = self._settings()
        self.classes_, self.schema_, self._left_out = training.classes, training.schema, training.left_out
        self.target_: str | None = None
        self.fingerprints_ = sample_of_fingerprints(training.values)
        self.guard_ = Guard.fit(training.schema, training.values, training.y, self.ranges or {})
        self.block_, strata = self._block(entries, rule, training)
        values, levels = self.guard_.tamed(training.values), levels_of(training.schema)
        ballot = self.block_.fit(values, levels, training.y, training.groups, self.n_jobs, progress)
        self._held_out = ballot, Truth(training.y, training.groups, strata)
        healthy = training.questions.healthy
        self.prevalence_ = None if healthy is None else float(1 - self.block_.shares_[healthy])
        return self._adopt(rule)

    def with_budget(self, max_missed: float, max_false_alarms: float) -> Self:
        """A copy with another budget's cut-offs. It needs the held-out evidence, which is not saved."""
        if not hasattr(self, "_held_out"):
            raise ConfigError(
                "Only a model that was fitted in this process can change its budget. Fit it again."
            )
        other = copy.copy(self)
        other.max_missed, other.max_false_alarms = max_missed, max_false_alarms
        return other._adopt(other._settings()[1])

    def ballot(self, values: Floats) -> Ballot:
        """The evidence on encoded rows."""
        return self.block_.ballot(self.guard_.tamed(values), self.n_jobs)

    def judge(self, encoded: Encoded, ballot: Ballot | None = None) -> Judgement:
        """Decide encoded rows, guards included. Pass their `ballot` if it is at hand."""
        ballot = ballot or self.ballot(encoded.values)
        decision, imputed = self._ruling(ballot), np.isnan(encoded.values)
        blanks = self.guard_.blank_doubts(encoded, imputed, decision, ballot.questions.healthy, self._decide)
        doubts = blanks | self.guard_.doubts(encoded)
        return Judgement(ballot, decision, doubts)

    def probe_rows(self) -> Floats:
        profiles = self.guard_.profiles
        return np.vstack([profiles.typical[:4], profiles.marked[:4], np.full_like(self.guard_.usual, np.nan)])

    def probe_answers(self, rows: Floats) -> Floats:
        ballot = self.ballot(rows)
        decision = self._ruling(ballot)
        evidence = ballot.tally.pooled.reshape(len(rows), -1)
        return np.column_stack([evidence, ballot.probabilities, decision.outcomes, decision.candidates])

    @property
    def left_out_(self) -> dict[str, str]:
        return self._left_out

    @property
    def held_out_(self) -> tuple[Ballot, Truth]:
        """The training rows' held-out ballot, and their truth. They are not saved."""
        return self._held_out

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _settings(self) -> tuple[list[Entry], Rule]:
        """Check the parameters as the YAML's are checked."""
        budget = {
            name: getattr(self, name) for name in _BUDGET if getattr(self, name) != getattr(type(self), name)
        }
        decision = {"rule": self.rule, "weights": self.weights, **budget, **(self.rule_options or {})}
        data = {"prevalence": self.prevalence, "differential": self.differential, "ranges": self.ranges or {}}
        kind, options = Config.sections({"decision": decision, "data": data}).decision.rule_and_options()
        return parse_alternatives(self.alternatives, kind), kind.factory(**options)

    def _roles(self, frame: pd.DataFrame) -> dict[str, Role]:
        """The roles that were asked for. A column to be ignored need not be there."""
        roles: dict[str, Role] = {**(self.columns or {}), **({self.id: "ignore"} if self.id else {})}
        return {
            n: role
            for n, role in roles.items()
            if role != "ignore" or match_label(n, frame.columns) is not None
        }

    def _block(self, entries: list[Entry], rule: Rule, training: Training) -> tuple[Block, list[str]]:
        names, column, strata = training.schema.names, None, [""]
        if self.cutoffs_by is not None:
            column = find_column(self.cutoffs_by, names, "cutoffs_by")
            strata = [
                f"with {names[column]} = {each}" for each in training.schema.columns[column].categories or ()
            ]
            if not strata or "max_missed" not in vars(rule):
                raise ConfigError(
                    f"cutoffs_by needs a rule with a budget and a categorical column. If "
                    f"'{self.cutoffs_by}' holds codes, list it as categorical under 'columns'."
                )
        standard = self.alternatives is None and not rule.uses_choices
        block = Block(
            training.classes,
            training.questions,
            *build_voters(entries, names, self.random_state or 0),
            build_electorate(entries, training.questions.count),
            learns_weights=self.weights == "learned" or (self.weights == "auto" and standard),
            prevalence=self.prevalence,
            uses_choices=rule.uses_choices,
            strata_column=column,
        )
        return block, strata

    def _adopt(self, rule: Rule) -> Self:
        ballot, truth = self._held_out
        with blaming(f"The rule '{self.rule}'"):
            self.rule_, self.warnings_ = rule, list(rule.fit(ballot, truth) or ())
        self.warnings_ += self.block_.unskilled()
        if ballot.questions.healthy is not None:
            sick, weights = truth.y != ballot.questions.healthy, patient_weights(truth.groups, len(truth.y))
            table = information.outcome_table(sick, self._ruling(ballot).outcomes, weights)
            self.warnings_ += information.uninformative(table)
        return self

    def _weigh(self, values: Floats) -> Ballot:
        """The evidence that a user is shown."""
        return self.ballot(values)

    def _ruling(self, ballot: Ballot) -> Decision:
        with blaming(f"The rule '{self.rule}'"):
            return self.rule_.decide(ballot).checked(ballot.probabilities.shape)

    def _decide(self, values: Floats) -> Decision:
        return self._ruling(self.ballot(values))

    def _id_column(self, frame: pd.DataFrame) -> dict[str, Any]:
        place = None if self.id is None else match_label(self.id, frame.columns.tolist())
        return {} if place is None else {str(self.id): frame.iloc[:, place].to_numpy(dtype=object)}

    def _check_fitted(self) -> None:
        if not hasattr(self, "rule_"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call 'fit' first.")

    def _frame(self, X: Any) -> pd.DataFrame:
        self._check_fitted()
        X = with_names(X)
        if isinstance(X, pd.DataFrame) and (hasattr(self, "feature_names_in_") or "x0" in X):
            return X
        numbered = [f"x{index}" for index in range(self.n_features_in_)]
        return as_frame(
            np.asarray(X) if isinstance(X, pd.DataFrame) else X, getattr(self, "feature_names_in_", numbered)
        )

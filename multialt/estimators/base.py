"""What the two estimators share: their parameters, and scikit-learn's interface over a fitted model."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, column_or_1d

from multialt.arrays import Floats, Labels
from multialt.cohort.cohort import Cohort
from multialt.cohort.dictionary import Dictionary
from multialt.cohort.intake import THE_ID, THE_TIME, Parts, build_cohort
from multialt.cohort.patients import Patients
from multialt.cohort.roles import IGNORED
from multialt.config.sections import DEFAULT_RULE, Weights
from multialt.config.settings import BUDGET_OPTIONS, Config, load_config
from multialt.errors import CohortError, ConfigError
from multialt.estimators.clones import is_news, note_clone
from multialt.estimators.nested import nested_parameters, with_parameters
from multialt.files import PathLike
from multialt.model import history
from multialt.model.diagnoses import as_table, diagnosis_columns
from multialt.model.fitted import FittedModel
from multialt.model.influence import influence
from multialt.model.referrals import shift_notices
from multialt.notices import Notice
from multialt.parallel import using_threads
from multialt.rules.base import Rule
from multialt.schema.names import names_in
from multialt.schema.schema import Schema
from multialt.store.model_file import SavedModel, save_model
from multialt.tables.frames import as_frame, patients_of, table_of, with_names
from multialt.trust.guard import GivenRanges

OneOrMore = str | Iterable[str]


@dataclass(eq=False, repr=False)
class Estimator(ClassifierMixin, BaseEstimator, ABC):
    """Base of `DiagnosticEnsemble`, which describes the parameters, and of `SequentialDiagnosis`."""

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
    columns: Dictionary | None = None
    ranges: GivenRanges | None = None
    n_jobs: int | None = None
    random_state: int | None = 0
    time: str | None = field(default=None, kw_only=True)
    subject: str = field(default="patient", kw_only=True)

    @classmethod
    def from_config(cls, config: Config | Mapping[str, Any] | PathLike) -> Self:
        """Make an unfitted model from a YAML file, or from a dict of the same shape."""
        config = load_config(config)
        data, decision = config.data, config.decision
        options = decision.rule_and_options()[1]
        budget = {name: options.pop(name) for name in BUDGET_OPTIONS if name in options}
        unused = [*data.ignore, *data.compare, *filter(None, [data.site, data.target])]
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
            time=data.time,
            subject=data.subject,
            **budget,
        )

    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from a cohort, with a warning for whatever a user should know.

        Parameters
        ----------
        X : table or array of shape (n_rows, n_columns)
            Numbers, categories and blanks. Identifiers, dates and free text are left out.
        y : array of shape (n_rows,)
            Each row's true class. A row whose label is blank is left out.
        groups : array of shape (n_rows,), optional
            Each row's patient. A patient's rows are held out together and count once.
        """
        config = Config.sections(self._settings())
        X = with_names(X)
        frame = as_frame(X)
        cohort = self._cohort(frame, y, groups)
        with using_threads(self.n_jobs):
            self.model_ = self._fit_model(cohort, config)
        self.n_features_in_ = frame.shape[1]
        self.__dict__.pop("feature_names_in_", None)
        if frame is X:
            self.feature_names_in_ = np.array([str(name) for name in frame.columns], dtype=object)
        self._warn([*cohort.notices, *cohort.warnings, *_omissions(cohort), *self.model_.notices], 2)
        return self

    def influence(self, X: Any) -> pd.DataFrame:
        """How far each measurement moved each row's evidence, compared with the cohort's usual value."""
        patients, index = self._patients(X)
        with using_threads(self.n_jobs):
            moved = influence(self.model_, patients.encoded.values)
        return pd.DataFrame(moved, index=index, columns=self.schema_.names)

    def predict_proba(self, X: Any) -> Floats:
        """Each class's probability, shape (n_rows, n_classes). No guard applies: `diagnose` has those."""
        patients, _ = self._patients(X)
        with using_threads(self.n_jobs):
            return self.model_.weigh(patients.encoded.values).probabilities

    def predict(self, X: Any) -> Labels:
        """The likeliest class. It refers nobody and keeps no budget: `diagnose` does."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def save(self, path: PathLike) -> None:
        """Write the model file, atomically. On Linux and macOS only its owner can read it."""
        save_model(saved_form(self), path)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters and, if `deep`, the listed alternatives' own as ``name__option``."""
        own: dict[str, Any] = super().get_params(deep=False)
        return nested_parameters(self.alternatives) | own if deep else own

    def set_params(self, **params: Any) -> Self:
        """Set parameters. ``name__option`` reaches a listed alternative, and ``block__name__option`` too."""
        own = self.get_params(deep=False)
        super().set_params(**{name: value for name, value in params.items() if name in own})
        nested = {name: value for name, value in params.items() if name not in own}
        if nested:
            self.alternatives = with_parameters(self.alternatives, nested, own)
        return self

    @property
    def classes_(self) -> Labels:
        return self._fitted().classes

    @property
    def schema_(self) -> Schema:
        return self._fitted().schema

    @property
    def left_out_(self) -> dict[str, str]:
        return self._fitted().origin.left_out

    @property
    def target_(self) -> str | None:
        return self._fitted().origin.target

    @property
    def prevalence_(self) -> float | None:
        return self._fitted().describe().prevalence

    @property
    def rule_(self) -> Rule:
        return self._fitted().rule

    @property
    def keeps_rows_(self) -> bool:
        return self._fitted().privacy().code != "keeps-no-rows"

    @property
    def history_(self) -> list[dict[str, Any]]:
        return history.as_json(self._fitted())

    @property
    def warnings_(self) -> list[str]:
        return [str(notice) for notice in self._fitted().warnings]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_clone__(self) -> Self:
        clone: Self = super().__sklearn_clone__()
        note_clone(self, clone)
        return clone

    @abstractmethod
    def _fit_model(self, cohort: Cohort, config: Config) -> FittedModel: ...

    def _warn(self, notices: Iterable[Notice], stacklevel: int) -> None:
        for notice in notices:
            if is_news(self, notice):
                warnings.warn(str(notice.about(self.model_.origin.subject)), stacklevel=stacklevel + 1)

    def _settings(self) -> dict[str, Any]:
        """The parameters in the YAML's shape, to be checked as its keys are."""
        options = dict(self.rule_options or {})
        for name in BUDGET_OPTIONS:
            value = getattr(self, name)
            if options.get(name, value) != value:
                raise ConfigError(
                    f"{name} is {value}, but rule_options says {options[name]}. Set it only as {name}=."
                )
            if value != getattr(Estimator, name):
                options[name] = value
        return {
            "data": {
                "healthy": self.healthy.item() if isinstance(self.healthy, np.generic) else self.healthy,
                "differential": self.differential,
                "prevalence": self.prevalence,
                "subject": self.subject,
                "ranges": self.ranges or {},
            },
            "alternatives": self.alternatives,
            "decision": {
                "rule": self.rule,
                "weights": self.weights,
                "cutoffs_by": self.cutoffs_by,
                **options,
            },
            "evaluation": {"seed": self.random_state or 0},
        }

    def _saved_parameters(self) -> dict[str, Any]:
        return dict(self.get_params(deep=False))

    def _cohort(self, frame: pd.DataFrame, y: ArrayLike, groups: ArrayLike | None) -> Cohort:
        labels = column_or_1d(y, warn=True)
        check_consistent_length(frame, labels, groups)
        if labels.dtype.kind == "f":
            if np.isinf(labels).any():
                raise CohortError("A label is infinite. Correct it or leave it blank.")
            check_classification_targets(np.repeat(np.unique(labels[~np.isnan(labels)]), 3))
        table = table_of(frame)
        names = names_in(table.names)
        id = self.id if self.id is not None and names.find(self.id) is not None else None
        if groups is None and id != self.id:
            raise ConfigError(f"The id '{self.id}' is not a column of X. Add it, or pass groups=.")
        # A column to be ignored need not be there.
        roles = {
            n: role
            for n, role in (self.columns or {}).items()
            if role != "ignore" or names.find(n) is not None
        }
        return build_cohort(
            table,
            Parts(id=id, roles=roles, time=self.time, healthy=self.healthy),
            labels,
            None if groups is None else np.asarray(groups),
        )

    def _diagnose(self, X: Any, explain: bool, unavailable: OneOrMore, trust: OneOrMore) -> pd.DataFrame:
        patients, index = self._patients(X)
        ground = self.model_.ground_of(patients.encoded, listing(trust))
        self._warn(shift_notices(ground.shifts), 3)
        with using_threads(self.n_jobs):
            judgement = self.model_.judge(patients.encoded, listing(unavailable), ground)
            columns = diagnosis_columns(self.model_, judgement, explain)
        return as_table(patients.ids | columns, index)

    def _patients(self, X: Any) -> tuple[Patients, "pd.Index[Any]"]:
        schema = self.schema_
        X = with_names(X)
        if not (isinstance(X, pd.DataFrame) and (hasattr(self, "feature_names_in_") or "x0" in X)):
            numbered = [f"x{index}" for index in range(self.n_features_in_)]
            X = as_frame(
                np.asarray(X) if isinstance(X, pd.DataFrame) else X,
                getattr(self, "feature_names_in_", numbered),
            )
        return Patients.of(patients_of(X), schema, self.id), X.index

    def _fitted(self) -> FittedModel:
        if "model_" not in vars(self):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call 'fit' first.")
        return self.model_


def saved_form(estimator: Estimator) -> SavedModel:
    """All that a model file holds."""
    model, parameters = estimator._fitted(), estimator._saved_parameters()
    names = getattr(estimator, "feature_names_in_", None)
    return SavedModel(model, type(estimator).__name__, parameters, estimator.n_features_in_, names)


def listing(names: OneOrMore) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _omissions(cohort: Cohort) -> list[Notice]:
    """What was left out without being asked for."""
    guessed = [
        f"{name} ({why})" for name, why in cohort.left_out.items() if why not in (IGNORED, THE_ID, THE_TIME)
    ]
    notices = [Notice.of("left-out", parts=guessed)] if guessed else []
    return [*notices, Notice.of("unlabelled", count=cohort.unlabelled)] if cohort.unlabelled else notices

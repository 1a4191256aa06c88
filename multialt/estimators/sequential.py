"""The estimator that names the next exam, and stops once the answer is clear."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import pandas as pd

from multialt.arrays import Floats, Ints
from multialt.cohort.cohort import Cohort
from multialt.config.sequential import MIN_CHANCE, BoundsName, EvidenceName, OrderName, Sequential
from multialt.config.settings import Config, load_config
from multialt.estimators.base import Estimator, OneOrMore, listing
from multialt.files import PathLike
from multialt.model.diagnoses import as_table, diagnosis_columns
from multialt.model.fitted import FittedModel
from multialt.model.prices import Costs, Prices
from multialt.parallel import using_threads
from multialt.sequential.fitting import fit_sequential


class Replay(NamedTuple):
    """Each row's `tests` in order, as places in `schema_` and then -1; their `cost`; the `diagnoses`."""

    tests: Ints
    cost: Floats
    diagnoses: pd.DataFrame


@dataclass(eq=False, repr=False)
class SequentialDiagnosis(Estimator):
    """Order tests one at a time, and stop when the evidence decides or nothing is worth its price.

    A blank cell is a test that has not been done. The other parameters, attributes and methods are
    `DiagnosticEnsemble`'s.

    Parameters
    ----------
    costs : path, DataFrame or {feature: cost}
        The columns `feature` and `cost`, and optionally `group` and `shared_cost`, which comes off the second
        and later tests of a group. A cost of 0 means already known.
    bounds : "held-out", "wald", "reed", "cut-off", "closing" or "modified-reed", default "held-out"
        Only the default keeps the budget. "wald" is the textbook's test, and "reed" its form for several
        diseases. The other three force a decision by the last test, and mark it.
    evidence : "auto", "gaussian" or "vote", default "auto"
        "auto" takes the alternatives' vote on a panel where it decides more patients than the Gaussian model.
    order : "adaptive" or "cheapest", default "adaptive"
        "adaptive" chooses each patient's next test, and "cheapest" goes by price alone.
    min_chance : float, default 0.02
        The least chance of settling a case that is worth the full panel's price. 0 never gives up.

    Attributes
    ----------
    prices_ : Prices
        The prices in use. Its `table()` has the form of `costs`.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from multialt import SequentialDiagnosis
    >>> X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    >>> costs = {"mean texture": 0, "worst radius": 30}
    >>> model = SequentialDiagnosis(healthy=1, costs=costs).fit(X[list(costs)], y)
    >>> model.diagnose({"mean texture": 19.0, "worst radius": None})["next_exam"][0]
    'worst radius'
    """

    costs: Costs | None = None
    bounds: BoundsName = "held-out"
    evidence: EvidenceName = "auto"
    order: OrderName = "adaptive"
    min_chance: float = MIN_CHANCE

    @classmethod
    def from_config(cls, config: Config | Mapping[str, Any] | PathLike) -> Self:
        """Make an unfitted model from a YAML file, or from a dict of the same shape."""
        config = load_config(config)
        model: Self = super().from_config(config).set_params(**dict(config.sequential))
        return model

    def diagnose(
        self, X: Any, *, explain: bool = False, unavailable: OneOrMore = (), trust: OneOrMore = ()
    ) -> pd.DataFrame:
        """Diagnose each row from the results that it has, or name its next exam.

        Parameters
        ----------
        X : table or patient
            A blank is not measured yet. A cell that says `unavailable` is never asked for.
        explain : bool
            Whether the reason names the results that moved the evidence most.
        unavailable : column names
            Tests that no row can have. A result in hand counts all the same.
        trust : column names
            Columns whose shift from training is real. Otherwise a conclusion that rests on a column which has
            shifted in this table is referred, with a warning.

        Returns
        -------
        DataFrame
            As `DiagnosticEnsemble.diagnose`, then `forced` if the bounds can force a decision, and
            `next_exam`: a column's name, or None if the row is decided or no test is worth ordering.
        """
        return self._diagnose(X, explain, unavailable, trust)

    def progress(self, X: Any, unavailable: OneOrMore = ()) -> pd.DataFrame:
        """Where each row stands.

        Returns
        -------
        DataFrame
            `spent` and `tests` so far; the `evidence`, a log likelihood ratio that decides below `low` or
            above `high`; the next exam's price `next_price`; and whether a guard `doubted` a result. With no
            healthy class, `evidence` is how far the second-best class is from being ruled out.
        """
        patients, index = self._patients(X)
        with using_threads(self.n_jobs):
            return self.model_.progress(patients.encoded, listing(unavailable)).set_axis(index)

    def replay(self, X: Any) -> Replay:
        """Follow the advice for patients whose results are all known. A blank counts as unavailable."""
        patients, index = self._patients(X)
        with using_threads(self.n_jobs):
            judgement = self.model_.replay(patients.encoded)
            columns = diagnosis_columns(self.model_, judgement)
        assert judgement.paths is not None
        return Replay(judgement.paths.tests, judgement.paths.cost, as_table(patients.ids | columns, index))

    @property
    def prices_(self) -> Prices:
        exams = self._fitted().describe().exams
        assert exams is not None
        return exams.prices

    def _fit_model(self, cohort: Cohort, config: Config) -> FittedModel:
        return fit_sequential(cohort, config)

    def _settings(self) -> dict[str, Any]:
        return super()._settings() | {
            "sequential": {name: getattr(self, name) for name in Sequential.model_fields}
        }

    def _saved_parameters(self) -> dict[str, Any]:
        return super()._saved_parameters() | {"costs": self.prices_.table().to_dict("list")}

"""LightGBM's gradient-boosted trees for multialt: ``kind: lightgbm``."""

import functools
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

import multialt

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]

# One thread, because multialt runs its folds side by side, and a fixed order of summing repeats exactly.
_FIXED = {"verbosity": -1, "num_threads": 1, "deterministic": True, "force_col_wise": True}


@dataclass(eq=False, repr=False)
class LightGBM(multialt.Alternative):
    """Gradient-boosted trees. The model file holds them in LightGBM's own text format.

    Parameters
    ----------
    trees : int
        Rounds of boosting.
    learning_rate : float
        How much of each tree is added.
    leaves : int
        The most leaves in one tree.
    min_leaf : int, optional
        The fewest rows in a leaf. By default 20, or half of the smallest class if that is fewer.
    column_share : float
        The share of the columns that each tree may use.
    ridge : float
        The penalty on the leaves' squared values.
    seed : int
        For the choice of columns.
    """

    trees: Annotated[int, Field(ge=1)] = 100
    learning_rate: Annotated[float, Field(gt=0)] = 0.05
    leaves: Annotated[int, Field(ge=2, le=131_072)] = 15
    min_leaf: Annotated[int, Field(ge=1)] | None = None
    column_share: Annotated[float, Field(gt=0, le=1)] = 0.8
    ridge: Annotated[float, Field(ge=0)] = 1.0
    seed: int = 0

    # The text format has each column's exact least and greatest value, and the thresholds of many trees
    # together can fence in one patient.
    keeps_rows = True

    def learn(self, X: Floats, y: Ints, groups: Ints | None) -> None:
        import lightgbm  # here, because every multialt command imports every plugin

        classes = len(self.classes_)
        objective = (
            {"objective": "multiclass", "num_class": classes} if classes > 2 else {"objective": "binary"}
        )
        settings = {
            "learning_rate": self.learning_rate,
            "num_leaves": self.leaves,
            "min_data_in_leaf": self.min_leaf or int(np.clip(np.bincount(y).min() // 2, 1, 20)),
            "feature_fraction": self.column_share,
            "lambda_l2": self.ridge,
            "seed": self.seed,
        }
        weights = None if groups is None else 1 / np.bincount(groups)[groups]
        cohort = lightgbm.Dataset(X, y, weight=weights)
        self._booster = lightgbm.train(settings | objective | _FIXED, cohort, self.trees)
        self.model_: str = self._booster.model_to_string()

    def class_scores(self, X: Floats) -> Floats:
        raw = np.asarray(self._booster.predict(X, raw_score=True, num_threads=1))
        return raw if raw.ndim == 2 else np.column_stack([-raw / 2, raw / 2])

    @functools.cached_property
    def _booster(self) -> Any:
        import lightgbm

        return lightgbm.Booster(model_str=self.model_)


@multialt.hookimpl
def multialt_register_alternatives(register: multialt.Register) -> None:
    register("lightgbm", LightGBM)

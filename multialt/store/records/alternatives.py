"""The records of the built-in alternatives, their parts and their distances."""

from typing import Any

from multialt.alternatives.bayes import GaussianBayes
from multialt.alternatives.distances import Distance, Mahalanobis, Minkowski
from multialt.alternatives.fisher import Discriminant
from multialt.alternatives.gaussians import Gaussians, Scatter
from multialt.alternatives.kfda import KernelFDA
from multialt.alternatives.knn import NearestNeighbours
from multialt.alternatives.lda import FisherLDA
from multialt.alternatives.least_squares import LeastSquares
from multialt.alternatives.logistic import Logistic
from multialt.alternatives.min_distance import MinimumDistance
from multialt.alternatives.multiclass import OneVsOne, OneVsRest
from multialt.alternatives.neighbours import Neighbours
from multialt.alternatives.perceptron import Perceptron
from multialt.alternatives.reduction import Reduced
from multialt.alternatives.scikit import ScikitLearn
from multialt.alternatives.svm import SupportVectorMachine
from multialt.alternatives.tree import ClassificationTree
from multialt.alternatives.tuning import Tuned
from multialt.store.records.record import Anything, Array, Number, Record

_PRIVACY = {"keeps_rows_": bool}
_LINEAR = {"coef_": Array, "intercept_": Array}


def _alternative(cls: type[Any], fields: dict[str, Any], name: str | None = None) -> Record:
    return Record(name, cls, fields | {"classes_": Array, "n_features_in_": int})


RECORDS = [
    _alternative(
        FisherLDA, {"ridge": Number | None, "priors": Anything, "discriminant_": Discriminant} | _PRIVACY
    ),
    _alternative(
        KernelFDA,
        {"kernel": Anything, "width": Number | None, "degree": int | None, "ridge": Number | None}
        | {"norm": str | None, "penalty": str, "landmarks": int | None, "priors": Anything}
        | {"centre_": Array, "landmarks_": Array, "width_": Number, "discriminant_": Discriminant}
        | {"shareable": bool, "distance": Anything, "nearest_": MinimumDistance | None}
        | _PRIVACY,
    ),
    _alternative(
        GaussianBayes,
        {
            "covariance": str,
            "shrinkage": Number | None,
            "priors": Anything,
            "criterion": str,
            "loss": Anything,
        }
        | {"priors_": Array, "loss_": Array | None, "centre_": Array, "spread_": Array}
        | {"gaussians_": Gaussians, "shrinkage_": Number, "shareable": bool}
        | _PRIVACY,
    ),
    _alternative(
        MinimumDistance,
        {"distance": Anything, "linkage": str, "k": int | None}
        | {"measure_": Distance, "sizes_": Array, "centres_": Array | None, "members_": list | None}
        | _PRIVACY,
    ),
    _alternative(
        NearestNeighbours,
        {"k": int | None, "distance": Anything, "k_": int, "codes_": Array, "neighbours_": Neighbours},
    ),
    _alternative(LeastSquares, {"ridge": Number | None, "ridge_": Number} | _LINEAR | _PRIVACY),
    _alternative(Perceptron, {"epochs": int, "average": bool, "shuffle": bool} | _LINEAR | _PRIVACY),
    _alternative(Logistic, {"ridge": Number, "separated_": bool} | _LINEAR | _PRIVACY),
    _alternative(
        SupportVectorMachine,
        {"kernel": str, "cost": Number, "width": Number | None, "degree": int | None}
        | {"width_": Number, "degree_": int, "centre_": Array, "support_": Array | None}
        | _LINEAR,
    ),
    _alternative(
        ClassificationTree,
        {"depth": int, "min_leaf": Number | None}
        | {"feature_": Array, "threshold_": Array, "children_": Array, "counts_": Array, "depth_": int}
        | _PRIVACY,
    ),
    _alternative(
        ScikitLearn,
        {"estimator": str, "params": dict | None, "random_state": int | None, "estimator_": Anything},
    ),
    _alternative(OneVsRest, {"estimator": Anything, "estimators_": list}, "one-vs-rest"),
    _alternative(OneVsOne, {"estimator": Anything, "estimators_": list}, "one-vs-one"),
    _alternative(
        Reduced,
        {"estimator": Anything, "select": int | None, "pca": Number | None, "fisher": bool}
        | {"columns_": Array, "mean_": Array, "axes_": Array | None, "variances_": Array | None}
        | {"estimator_": Anything, "axes_keep_rows_": bool},
        "reduced",
    ),
    _alternative(Tuned, {"chosen_": int, "estimator_": Anything}, "tuned"),
    Record(
        "discriminant",
        Discriminant,
        {"ridge": Number}
        | dict.fromkeys(["eigenvalues", "mean", "axes", "centroids", "weights", "offsets"], Array),
    ),
    Record("gaussians", Gaussians, {"means": Array, "counts": Array, "scatters": list}),
    Record("scatter", Scatter, {"values": Array, "axes": Array | None, "freedom": Number}),
    Record("neighbours", Neighbours, {"measure": Distance, "rows": Array, "weights": Array}),
    Record(None, Mahalanobis, {"covariance": str, "origin_": Array, "whitening_": Array}),
    Record(None, Minkowski, {"order": Number}),
]

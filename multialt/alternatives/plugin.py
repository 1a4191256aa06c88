"""Register the built-in alternatives, kernels and distances through the public hooks."""

from multialt.alternatives import distances, kernels, qualitative
from multialt.alternatives.bayes import GaussianBayes
from multialt.alternatives.kfda import KernelFDA
from multialt.alternatives.knn import NearestNeighbours
from multialt.alternatives.lda import FisherLDA
from multialt.alternatives.least_squares import LeastSquares
from multialt.alternatives.logistic import Logistic
from multialt.alternatives.min_distance import MinimumDistance
from multialt.alternatives.perceptron import Perceptron
from multialt.alternatives.scikit import ScikitLearn
from multialt.alternatives.svm import SupportVectorMachine
from multialt.alternatives.tree import ClassificationTree
from multialt.hookspecs import Register, hookimpl


@hookimpl
def multialt_register_alternatives(register: Register) -> None:
    register("lda", FisherLDA)
    register("kfda", KernelFDA)
    register("bayes", GaussianBayes)
    register("min-distance", MinimumDistance)
    register("knn", NearestNeighbours)
    register("least-squares", LeastSquares)
    register("perceptron", Perceptron)
    register("svm", SupportVectorMachine)
    register("logistic", Logistic)
    register("tree", ClassificationTree)
    register("sklearn", ScikitLearn)


@hookimpl
def multialt_register_kernels(register: Register) -> None:
    register("linear", kernels.Linear)
    register("polynomial", kernels.Polynomial)
    register("gaussian", kernels.Gaussian)
    register("exponential", kernels.Exponential)
    register("laplace", kernels.Laplace)


@hookimpl
def multialt_register_distances(register: Register) -> None:
    register("euclidean", distances.Euclidean)
    register("manhattan", distances.Manhattan)
    register("minkowski", distances.Minkowski)
    register("chebyshev", distances.Chebyshev)
    register("mahalanobis", distances.Mahalanobis)
    register("canberra", distances.Canberra)
    register("dot-product", distances.DotProduct)
    register("cosine", distances.Cosine)
    register("pearson", distances.Pearson)
    register("tanimoto", distances.Tanimoto)
    register("jaccard", qualitative.Jaccard)
    register("russell-rao", qualitative.RussellRao)
    register("sokal-michener", qualitative.SokalMichener)
    register("dice", qualitative.Dice)
    register("rogers-tanimoto", qualitative.RogersTanimoto)
    register("hamann", qualitative.Hamann)
    register("hamming", qualitative.Hamming)
    register("categorical-tanimoto", qualitative.CategoricalTanimoto)

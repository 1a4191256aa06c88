"""Register the built-in alternatives, kernels and distances through the public hooks."""

from multialt.alternatives import kernels
from multialt.alternatives.bayes import GaussianBayes
from multialt.alternatives.kfda import KernelFDA
from multialt.alternatives.lda import FisherLDA
from multialt.hookspecs import Register, hookimpl


@hookimpl
def multialt_register_alternatives(register: Register) -> None:
    register("lda", FisherLDA)
    register("kfda", KernelFDA)
    register("bayes", GaussianBayes)


@hookimpl
def multialt_register_kernels(register: Register) -> None:
    register("linear", kernels.Linear)
    register("polynomial", kernels.Polynomial)
    register("gaussian", kernels.Gaussian)
    register("exponential", kernels.Exponential)
    register("laplace", kernels.Laplace)

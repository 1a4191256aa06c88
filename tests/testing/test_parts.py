"""The built-in kernels, distances and rules conform, and each faulty one is caught by the right check."""

import numpy as np
import pytest

from multialt import Decision, Kernel, Rule
from multialt.alternatives.distances import Euclidean, Manhattan
from multialt.alternatives.kernels import Gaussian, Polynomial
from multialt.registry import installed
from multialt.testing import check_distance, check_kernel, check_rule

SUITES = {"kernel": check_kernel, "distance": check_distance, "rule": check_rule}


@pytest.mark.parametrize("kind", [k for k in installed().kinds if k.family in SUITES], ids=lambda k: k.name)
def test_what_is_installed_conforms(kind):
    SUITES[kind.family](kind.factory())


class Box(Kernel):
    def shape(self, pairwise, width):
        return (pairwise < width).astype(float)


class InPlace(Gaussian):
    def shape(self, pairwise, width):
        pairwise /= -2 * width**2
        return np.exp(pairwise, out=pairwise)


class ScalesByBatch(Gaussian):
    def shape(self, pairwise, width):
        return np.exp(-pairwise / pairwise.mean())


class ClaimsStationary(Polynomial):
    stationary = True


class NoWidths(Gaussian):
    def widths(self, pairwise):
        return []


class Transposed(Euclidean):
    def between(self, A, B):
        return super().between(B, A)


class UnguardedAngle(Euclidean):
    def embed(self, X):
        return X / np.linalg.norm(X, axis=1, keepdims=True)


class Backwards(Euclidean):
    similarity = True


class CentresEachBatch(Euclidean):
    def embed(self, X):
        return X - X.mean(axis=0)


class HalvesInPlace(Euclidean):
    def embed(self, X):
        X /= 2
        return X


class KeepsParentsNorm(Manhattan):
    def between(self, A, B):
        return np.sqrt(super().between(A, B))


class Likeliest(Rule):
    def decide(self, ballot):
        return self.of(ballot, ballot.probabilities.argmax(axis=1))

    def of(self, ballot, chosen):
        outcomes = np.where(chosen == ballot.questions.healthy, Decision.HEALTHY, Decision.SICK)
        return Decision(outcomes, chosen[:, None] == np.arange(len(ballot.questions.classes)))


class SaysSickRegardless(Likeliest):
    def decide(self, ballot):
        return Decision(np.full(len(ballot.evidence), Decision.SICK), super().decide(ballot).candidates)


class SaysHealthyRegardless(Likeliest):
    def decide(self, ballot):
        return Decision(np.full(len(ballot.evidence), Decision.HEALTHY), super().decide(ballot).candidates)


class SaysWords(Likeliest):
    def decide(self, ballot):
        return Decision(np.full(len(ballot.evidence), "sick"), super().decide(ballot).candidates)


class WarnsInOneText(Likeliest):
    def fit(self, ballot, truth):
        return "It keeps no budget."


class Unlikeliest(Likeliest):
    def decide(self, ballot):
        return self.of(ballot, ballot.probabilities.argmin(axis=1))


class RanksTheBatch(Likeliest):
    def decide(self, ballot):
        return self.of(ballot, (ballot.probabilities - ballot.probabilities.mean(axis=0)).argmax(axis=1))


class SortsTheTruth(Likeliest):
    def fit(self, ballot, truth):
        truth.y.sort()


class CountsItsFits(Likeliest):
    fits = 0

    def fit(self, ballot, truth):
        self.fits += 1

    def decide(self, ballot):
        return super().decide(ballot) if self.fits == 1 else Unlikeliest().decide(ballot)


class AssumesHealthy(Likeliest):
    def fit(self, ballot, truth):
        self.healthy_ = int(ballot.questions.healthy)


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize(
    ("check", "faulty", "line"),
    [
        (check_kernel, NoWidths(), "values: `widths`"),
        (check_kernel, Box(), "definiteness: at the width"),
        (check_kernel, InPlace(), "input: `shape` must return a new array"),
        (check_kernel, ScalesByBatch(), "batches:"),
        (check_kernel, ClaimsStationary(), "stationarity:"),
        (check_distance, Transposed(), "values: `between` gives the shape"),
        (check_distance, UnguardedAngle(), "values: `between` gives NaN"),
        (check_distance, Backwards(), "direction: .*similarity = False"),
        (check_distance, CentresEachBatch(), "batches:"),
        (check_distance, HalvesInPlace(), "input:"),
        (check_distance, KeepsParentsNorm(), "norm:"),
        (check_rule, SaysSickRegardless(), "decisions: .*says sick, but leaves only the healthy class"),
        (check_rule, SaysHealthyRegardless(), "decisions: .*says healthy, but rules the healthy class out"),
        (check_rule, SaysWords(), "decisions: its outcomes must be"),
        (check_rule, WarnsInOneText(), "decisions: `fit` must return a list"),
        (check_rule, Unlikeliest(), "learning: it calls"),
        (check_rule, RanksTheBatch(), "batches:"),
        (check_rule, SortsTheTruth(), "input:"),
        (check_rule, CountsItsFits(), "repeating: a second fit"),
        (check_rule, AssumesHealthy(), "no healthy class: raised TypeError"),
    ],
    ids=lambda value: "" if isinstance(value, str) or callable(value) else type(value).__name__,
)
def test_a_fault_is_named(check, faulty, line):
    with pytest.raises(AssertionError, match=f"\n- {line}"):
        check(faulty, saving=False)


def test_an_unregistered_rule_fails_only_at_saving():
    check_rule(Likeliest(), saving=False)
    with pytest.raises(AssertionError, match=r"conform:\n- saving: .*Install the plugin"):
        check_rule(Likeliest())

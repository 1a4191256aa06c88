"""The exact design, against published values, a plain loop and statsmodels."""

import itertools

import pytest
from scipy.stats import binom
from statsmodels.stats.proportion import proportion_confint

from multialt.planning.sample_size import smallest_design, to_enrol


def test_the_design_of_khan_sarker_and_hackshaw():
    """Br J Cancer 2012 (PMC3504941): responses of 10% against 20% need 78, with α 4.53% and power 80.81%."""
    patients, errors = smallest_design(budget=0.9, true_rate=0.8, confidence=0.95, power=0.8)
    assert patients == 78
    assert binom.cdf(errors, patients, 0.9) == pytest.approx(0.0453, abs=1e-4)
    assert binom.cdf(errors, patients, 0.8) == pytest.approx(0.8081, abs=1e-4)


def test_a_design_of_clinfun():
    """R's ph2single(0.6, 0.7, 0.1, 0.1) gives n = 156, of whom over 101 must respond."""
    assert smallest_design(budget=0.4, true_rate=0.3, confidence=0.9, power=0.9) == (156, 156 - 102)


@pytest.mark.parametrize(
    ("budget", "true_rate", "confidence", "power"),
    [(0.05, 0.025, 0.95, 0.8), (0.05, 0.0, 0.95, 0.8), (0.2, 0.1, 0.99, 0.9), (0.5, 0.1, 0.5, 0.8)],
)
def test_no_smaller_study_will_do(budget, true_rate, confidence, power):
    for patients in itertools.count(1):
        bounds = proportion_confint(range(patients), patients, 2 * (1 - confidence), "beta")[1]
        errors = int((bounds <= budget).sum()) - 1
        if binom.cdf(errors, patients, true_rate) >= power:
            break
    assert smallest_design(budget, true_rate, confidence, power) == (patients, errors)


@pytest.mark.parametrize(("budget", "true_rate"), [(0.05, 0.05), (0.05, 0.06), (0.05, 0.0499), (0, 0)])
def test_what_cannot_be_shown(budget, true_rate):
    assert smallest_design(budget, true_rate, 0.95, 0.8) is None


def test_enrolment_is_rounded_up():
    assert (to_enrol(30, 0.1), to_enrol(31, 0.3)) == (300, 104)

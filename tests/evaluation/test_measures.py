"""The measures against a worked table, other libraries and plain loops."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit, logit
from sklearn.metrics import brier_score_loss, roc_auc_score
from statsmodels.stats.contingency_tables import Table2x2
from statsmodels.stats.proportion import proportion_confint

from multialt.evaluation import outcomes, probabilities
from multialt.evaluation.discrimination import ROC_GRID, Comparison
from multialt.evaluation.intervals import mean, share, wilson

TABLE = np.array([[2.0, 40, 8], [70, 5, 25]])  # the sick, then the healthy: called healthy, sick, needs-exam


def ends(measure):
    return measure["value"], measure["low"], measure["high"]


def scored(rows=300, seed=0):
    random = np.random.default_rng(seed)
    odds = random.normal(-0.5, 1.5, rows)
    return expit(odds), random.random(rows) < expit(0.3 + 0.7 * odds), np.arange(rows)


def test_the_worked_table():
    found = outcomes.table_measures(TABLE)
    ratios = [each["value"] for each in found["likelihood_ratios"].values()]
    assert ratios == pytest.approx([16.0, 0.64, 0.057], abs=5e-4)
    sensitivity, specificity = found["sensitivity"], found["specificity"]
    assert [each["value"] for each in sensitivity.values()] == pytest.approx(
        [0.952, 0.8, 0.96, 0.8], abs=5e-4
    )
    assert [each["value"] for each in specificity.values()] == pytest.approx(
        [0.933, 0.7, 0.7, 0.95], abs=5e-4
    )
    assert ends(sensitivity["intention_to_diagnose"]) == pytest.approx((0.8, 0.670, 0.888), abs=5e-4)
    assert ends(specificity["intention_to_diagnose"]) == pytest.approx((0.7, 0.604, 0.781), abs=5e-4)
    referred = np.repeat([False, False, True] * 2, TABLE.ravel().astype(int))
    assert share(referred, np.ones(150, dtype=bool), np.arange(150))["value"] == pytest.approx(0.22)
    assert [each["informative"] for each in found["likelihood_ratios"].values()] == [True, False, True]


def test_intervals_agree_with_statsmodels():
    for count, total in [(0, 19), (1, 3), (40, 50), (7, 7)]:
        assert ends(wilson(count, total))[1:] == pytest.approx(
            proportion_confint(count, total, method="wilson")
        )
    ratio = outcomes.table_measures(TABLE)["likelihood_ratios"]["sick"]
    assert ends(ratio)[1:] == pytest.approx(Table2x2([[40, 10], [5, 95]]).riskratio_confint(), rel=1e-6)


def test_predictive_values_follow_bayes():
    own, rare = outcomes.predictive_values(TABLE), outcomes.predictive_values(TABLE, 0.01)
    assert (own["positive"]["value"], own["negative"]["value"]) == pytest.approx((40 / 45, 70 / 72))
    assert rare["positive"]["value"] == pytest.approx(0.008 / (0.008 + 0.99 * 0.05))
    assert rare["negative"]["value"] == pytest.approx(0.99 * 0.7 / (0.99 * 0.7 + 0.01 * 0.04))
    assert rare["negative"]["low"] < rare["negative"]["value"] < rare["negative"]["high"]


def test_an_undefined_measure_says_why():
    found = outcomes.table_measures(np.array([[0.0, 9, 1], [0, 0, 20]]))
    assert found["specificity"]["decided"]["why"] == "no healthy patient was decided"
    assert found["likelihood_ratios"]["healthy"]["why"] == "nobody had this outcome"
    infinite = found["likelihood_ratios"]["sick"]
    assert (infinite["value"], infinite["high"]) == (None, None)
    assert infinite["low"] > 1
    fit = probabilities.calibration(
        np.array([0.1, 0.2, 0.8, 0.9]), np.arange(4) > 1, np.ones(4), np.arange(4)
    )
    assert "separate" in fit["slope"]["why"]


@pytest.mark.parametrize(
    ("count", "total", "verdict"),
    [
        (12, 100, "broken"),
        (3, 4, "broken"),
        (1, 3, "above, but too few to tell"),
        (2, 25, "above, but too few to tell"),
        (0, 10, "too few to tell"),
        (5, 100, "within"),
    ],
)
def test_verdicts(count, total, verdict):
    assert outcomes.against_budget(wilson(count, total), 0.05)["verdict"] == verdict


def test_auc_and_its_interval_are_delongs():
    probability, sick, patients = scored()
    scores = probability.round(1)
    comparison = Comparison(sick, patients, 0 * patients)
    auc = comparison.auc(scores).measure()
    assert auc["value"] == pytest.approx(roc_auc_score(sick, scores))
    assert np.trapezoid(comparison.roc(scores), ROC_GRID) == pytest.approx(auc["value"], abs=2e-3)
    wins = (np.sign(scores[sick][:, None] - scores[~sick]) + 1) / 2
    error = np.sqrt(
        wins.mean(axis=1).var(ddof=1) / sick.sum() + wins.mean(axis=0).var(ddof=1) / (~sick).sum()
    )
    margin = stats.t.ppf(0.975, sick.sum() - 1) * error / (wins.mean() * (1 - wins.mean()))
    assert ends(auc)[1:] == pytest.approx(expit(logit(wins.mean()) + np.array([-margin, margin])), abs=2e-4)


def test_folds_calibrated_apart_do_not_lower_the_auc():
    sick, folds = np.tile([True, False], 50), np.arange(100) // 20
    scores = sick + 10.0 * folds
    assert roc_auc_score(sick, scores) < 0.61
    auc = Comparison(sick, np.arange(100), folds).auc(scores).measure()
    assert auc["value"] == pytest.approx(1)
    assert auc["low"] < 0.95


def test_calibration_and_brier_agree_with_other_libraries():
    probability, sick, patients = scored()
    groups, weights, odds = patients // 3, np.ones(300), logit(probability)
    found = probabilities.calibration(probability, sick, weights, groups)
    clustered = {"cov_type": "cluster", "cov_kwds": {"groups": groups}}
    fits = {
        "slope": sm.GLM(sick, sm.add_constant(odds), sm.families.Binomial()).fit(**clustered),
        "intercept": sm.GLM(sick, np.ones(300), sm.families.Binomial(), offset=odds).fit(**clustered),
    }
    for name, fit in fits.items():
        assert found[name]["value"] == pytest.approx(fit.params[-1])
        margin = stats.t.ppf(0.975, 99) * fit.bse[-1]
        assert found[name]["high"] - found[name]["value"] == pytest.approx(margin, rel=5e-3)
    errors = probabilities.squared_errors(
        np.column_stack([1 - probability, probability]), sick.astype(int), 0
    )
    assert probabilities.brier(errors, weights, groups)["value"] == pytest.approx(
        brier_score_loss(sick, probability)
    )


def test_a_paired_interval_is_students():
    gaps = np.random.default_rng(0).normal(0.2, 1, 30)
    expected = stats.ttest_1samp(gaps, 0).confidence_interval()
    assert ends(mean(gaps, np.ones(30), np.arange(30)))[1:] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("prevalence", "by_risk", "everyone"),
    [
        (
            None,
            [0.29736842, 0.26666667, 0.17, 0.05, -0.025],
            [0.29473684, 0.25555556, 0.10666667, -0.34, -2.35],
        ),
        (
            0.1,
            [0.05616654, 0.01492537, -0.09932157, -0.21890547, -0.19482135],
            [0.05263158, 0, -0.2, -0.8, -3.5],
        ),
    ],
)
def test_net_benefit_agrees_with_dcurves(prevalence, by_risk, everyone):
    """dcurves 1.1.7 needs pandas 2, so it ran in an environment of its own:

    dcurves.dca(DataFrame({"sick": sick.astype(int), "risk": risk}), outcome="sick", modelnames=["risk"],
                thresholds=[0.05, 0.1, 0.25, 0.5, 0.8], prevalence=prevalence)
    """
    index = np.arange(200)
    risk = (index * 37 % 200 + 0.5) / 200
    sick = (index * 91 % 200 + 0.5) / 200 < risk**2
    weights = probabilities.at_prevalence(np.ones(200), sick, prevalence or sick.mean())
    places = [4, 9, 24, 49, 79]
    assert probabilities.net_benefit(risk, sick, weights)[places] == pytest.approx(by_risk, abs=1e-7)
    assert probabilities.net_benefit(np.ones(200), sick, weights)[places] == pytest.approx(everyone, abs=1e-7)


def test_repeating_every_row_changes_no_interval():
    probability, sick, patients = scored(120)

    def measures(copies):
        risk, truth, who = (np.tile(each, copies) for each in (probability, sick, patients))
        weights, folds = np.full(len(who), 1 / copies), np.arange(len(who)) // 120
        found = [
            share(risk < 0.3, truth, who),
            Comparison(truth, who, folds).auc(risk).measure(),
            probabilities.brier(np.square(risk - truth), weights, who),
            *probabilities.calibration(risk, truth, weights, who).values(),
        ]
        return np.array([ends(each) for each in found])

    assert measures(7) == pytest.approx(measures(1))


@pytest.mark.parametrize("most_rows", [1, 6])
def test_intervals_cover_the_truth(most_rows):
    """Scores are N(0, 1) in the healthy and N(1.5, 1) in the sick, and a patient's rows nearly repeat."""
    random, gap, prior = np.random.default_rng(3), 1.5, 1 / 3
    grid = np.linspace(-8, 10, 4001)

    def risk_at(scores):
        return expit(gap * scores - gap**2 / 2 + logit(prior))

    density = prior * stats.norm.pdf(grid, gap) + (1 - prior) * stats.norm.pdf(grid)
    truths = {
        "missed": stats.norm.cdf(0.3 - gap),
        "auc": stats.norm.cdf(gap / 2**0.5),
        "gain": stats.norm.cdf(gap / 2**0.5) - stats.norm.cdf(gap / 2),
        "brier": np.trapezoid(density * risk_at(grid) * (1 - risk_at(grid)), grid),
        "slope": 1,
        "intercept": 0,
        "ratio": stats.norm.sf(1 - gap) / stats.norm.sf(1),
    }
    covered = {name: [] for name in truths}
    for _ in range(300):
        patients = np.repeat(np.arange(150), random.integers(1, most_rows + 1, 150))
        sick, weights = (random.random(150) < prior)[patients], 1 / np.bincount(patients)[patients]
        scores = (
            gap * sick + 0.95 * random.normal(size=150)[patients] + 0.3122 * random.normal(size=len(sick))
        )
        comparison, risk = Comparison(sick, patients, patients % 5), risk_at(scores)
        auc = comparison.auc(scores)
        table = np.array([np.bincount(scores[side] > 1, weights[side], 3) for side in (sick, ~sick)])
        found = probabilities.calibration(risk, sick, weights, patients) | {
            "missed": share(scores < 0.3, sick, patients),
            "auc": auc.measure(),
            "gain": auc.minus(comparison.auc(scores + random.normal(size=150)[patients])),
            "brier": probabilities.brier(np.square(risk - sick), weights, patients),
            "ratio": outcomes.table_measures(table)["likelihood_ratios"]["sick"],
        }
        for name, truth in truths.items():
            covered[name].append(found[name]["low"] <= truth <= found[name]["high"])
    coverage = {name: np.mean(hits) for name, hits in covered.items()}
    assert all(0.915 <= each <= 0.99 for each in coverage.values()), coverage


def test_the_interval_that_is_shown_is_the_one_that_decides():
    for total in range(1, 40):
        for count in range(total + 1):
            rate = outcomes.against_budget(wilson(count, total), 0.05)
            assert (rate["verdict"] == "broken") == (rate["low"] > 0.05)
    rate = outcomes.against_budget(wilson(2, 6), 0.05)
    assert (rate["low"], rate["high"]) == pytest.approx(tuple(stats.binomtest(2, 6).proportion_ci()))

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier

from multialt import FisherLDA, GaussianBayes
from multialt.errors import ConfigError
from tests.samples import clinic, fitted, normal_classes


def constants(*labels, weights=None):
    return [
        {
            "name": f"v{i}",
            "kind": DummyClassifier(strategy="constant", constant=label),
            "weight": (weights or {}).get(i, 1),
        }
        for i, label in enumerate(labels)
    ]


@pytest.mark.parametrize(
    ("voters", "options", "outcome", "diagnosis"),
    [
        (constants(0, 0, 1), {}, "healthy", None),
        (constants(0, 0, 1, 1), {}, "needs-exam", None),
        (constants(0, 1, 1), {}, "sick", 1),
        (constants(0, 1, 2), {}, "sick", None),
        (constants(0, 0, 1), {"quorum": 3}, "needs-exam", None),
        (constants(0, 0, 1, weights={2: 3}), {}, "sick", 1),
        ([*constants(1, 1), {"name": "inner", "alternatives": constants(0, 0, 0)}], {}, "sick", 1),
    ],
)
def test_plain_majority(voters, options, outcome, diagnosis):
    X, y = normal_classes([60, 20, 20])
    row = fitted(X, y, voters, healthy=0, rule="majority", rule_options=options).diagnose(0 * X[:1]).iloc[0]
    assert (row["outcome"], row["diagnosis"]) == (outcome, diagnosis)


def test_plain_majority_counts_each_alternatives_own_predict():
    X, y = normal_classes([80, 20], shift=1.0)
    alternatives = [FisherLDA(priors="equal"), GaussianBayes(priors={0: 1, 1: 9})]
    entries = [{"kind": each, "prepare": {"scale": "none"}} for each in alternatives]
    diagnoses = fitted(X, y, entries, healthy=0, rule="majority").diagnose(X)
    for name, alternative in zip(["lda", "bayes"], alternatives, strict=True):
        assert ((diagnoses[f"vote_{name}"] == "sick") == alternative.fit(X, y).predict(X)).all()


def test_differential_majority_names_a_class_or_lists_those_with_votes():
    X, y = normal_classes([20, 20, 20])
    named, split = (
        fitted(X, y, voters, differential=True, rule="majority").diagnose(X[:1]).iloc[0]
        for voters in (constants(2, 2, 1), constants(0, 2))
    )
    assert (named["outcome"], named["diagnosis"], named["vote_v2"]) == ("sick", 2, "1")
    assert (split["outcome"], split["candidates"]) == ("needs-exam", "0; 2")


def test_min_loss_takes_the_least_expected_loss():
    X, y = clinic()
    model = fitted(
        X, y, healthy="well", rule="min-loss", rule_options={"miss": 30, "false_alarm": 5, "exam": 1}
    )
    diagnoses = model.diagnose(X.dropna())
    diagnoses = diagnoses[~diagnoses["reason"].str.contains("unlike the healthy")]
    p = diagnoses["probability"]
    expected = np.array(["healthy", "sick", "needs-exam"])[
        np.argmin([30 * p, 5 * (1 - p), np.ones(len(p))], axis=0)
    ]
    assert len(set(expected)) == 3
    assert (diagnoses["outcome"] == expected).all()


def test_a_budget_under_a_rule_without_one_is_refused():
    with pytest.raises(ConfigError, match="max_missed"):
        fitted(*clinic(), healthy="well", rule="majority", max_missed=0.01)


def test_too_few_sick_clears_nobody_and_says_so():
    X, y = normal_classes([100, 18], shift=4)
    model = fitted(X, y, healthy=0)
    diagnoses = model.diagnose(X)
    assert set(diagnoses["outcome"]) == {"sick", "needs-exam"}
    assert "needs 19 sick patients, and there are 18" in model.warnings_[-1]
    assert "0.053" in model.warnings_[-1]
    assert "too small to call anyone healthy" in diagnoses["reason"][y == 0].iloc[0]
    assert "healthy" in set(model.set_params(max_missed=0.053).fit(X, y).diagnose(X)["outcome"])


def test_a_rare_disease_names_the_rate_that_it_supports():
    model = fitted(*normal_classes([100, 60, 9], shift=3), healthy=0)
    assert any("only 9 class 2 patients" in warning and "10.0%" in warning for warning in model.warnings_)


def test_cutoffs_by_subgroup_keep_the_budget_where_the_disease_is_milder():
    def draw(rows, seed):
        X, y = clinic(rows, seed)
        X["sex"] = np.where(X["age"] < 40, "female", "male")
        X.loc[(X["sex"] == "female") & (y == "ill"), "glucose"] -= 20
        return X[["glucose", "sex"]], y

    (X, y), (fresh, truth) = draw(3000, 0), draw(20_000, 1)
    women = (fresh["sex"] == "female") & (truth == "ill")
    pooled, own = (
        (fitted(X, y, healthy="well", cutoffs_by=by).diagnose(fresh)["outcome"][women] == "healthy").mean()
        for by in (None, "sex")
    )
    assert own < 0.065 < 0.08 < pooled


def test_naming_the_diseases_costs_few_referrals_and_every_reason_is_true_of_its_votes():
    def drawn(seed):
        X, y = normal_classes([600, 120, 120, 25], shift=0, seed=seed)
        X[:, 0] += 5 * (y > 0)  # the diseases are far from the healthy, and much alike
        X[:, 1] += y
        return X, y

    (X, y), (new, _) = drawn(0), drawn(1)
    named, merged = (fitted(X, labels, healthy=0).diagnose(new) for labels in (y, y > 0))
    assert (named["outcome"] == "needs-exam").mean() < (merged["outcome"] == "needs-exam").mean() + 0.02
    majority = (named.filter(like="vote_") == "healthy").sum(axis=1) >= 2
    judged = ~named["reason"].str.startswith("Cannot be judged")
    assert (majority == (named["outcome"] == "healthy"))[judged].all()
    assert set(named["candidates"][named["outcome"] == "healthy"]) == {"0"}


def test_a_patient_whom_no_disease_fits_is_told_which_stands_in_the_way():
    X, y = normal_classes([200, 100, 100], shift=2.5)
    diagnoses = fitted(X, y, healthy=0).diagnose(normal_classes([900, 100, 100], shift=2.5, seed=1)[0])
    undecided = diagnoses["reason"][diagnoses["reason"].str.startswith("No majority decides")]
    assert len(undecided) > 50
    assert undecided.str.contains("Not ruled out: ").all()

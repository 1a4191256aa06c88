import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from multialt import DiagnosticEnsemble, FisherLDA, GaussianBayes, KernelFDA
from multialt.errors import CohortError, ConfigError, PluginError
from tests.samples import QUICK, clinic, fitted, normal_classes

X, y = clinic()
FRESH, TRUTH = clinic(300, seed=1)


@pytest.fixture(scope="module")
def model():
    return fitted(X, y, None, healthy="well")


@pytest.mark.filterwarnings("ignore::UserWarning")
@parametrize_with_checks(
    [DiagnosticEnsemble(differential=True, n_jobs=1), FisherLDA(), KernelFDA(), GaussianBayes()]
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_in_a_pipeline_and_a_grid_search():
    A, labels = normal_classes([40, 40, 40], shift=3)
    pipeline = make_pipeline(StandardScaler(), DiagnosticEnsemble(differential=True))
    search = GridSearchCV(
        pipeline, {"diagnosticensemble__alternatives": [["lda"], QUICK]}, cv=3, error_score="raise"
    )
    assert search.fit(A, labels).best_score_ > 0.85


def test_a_diagnosis(model):
    diagnoses = model.diagnose(FRESH)
    votes = [
        "lda",
        "kfda-polynomial",
        "kfda-gaussian",
        "kfda-exponential",
        "kfda-laplace",
        "bayes",
        "min-distance",
    ]
    assert list(diagnoses) == [
        *["outcome", "diagnosis", "candidates", "probability", "likelihood_ratio", "reason"],
        *(f"vote_{name}" for name in votes),
    ]
    told = set(zip(diagnoses["outcome"], diagnoses["diagnosis"], diagnoses["candidates"], strict=True))
    assert told == {("healthy", None, "well"), ("sick", "ill", "ill"), ("needs-exam", None, "ill; well")}
    p = diagnoses["probability"].to_numpy()
    assert p == pytest.approx(model.predict_proba(FRESH)[:, 0])
    assert p / (1 - p) == pytest.approx(
        diagnoses["likelihood_ratio"] * (y == "ill").sum() / (y == "well").sum()
    )
    assert roc_auc_score(TRUTH == "ill", p) > 0.95


def test_more_than_half_of_the_votes_decides():
    diagnoses = fitted(X, y, [*QUICK, "knn"], healthy="well").diagnose(FRESH.dropna())
    diagnoses = diagnoses[~diagnoses["reason"].str.startswith("Cannot be judged")]
    votes = diagnoses.filter(like="vote_")
    assert ((votes == "sick").sum(axis=1) == 2).any()
    for outcome in ("healthy", "sick"):
        assert ((diagnoses["outcome"] == outcome) == ((votes == outcome).sum(axis=1) > 2)).all()


def test_prevalence_moves_the_probability_and_not_the_outcome():
    cohort, screening = (fitted(X, y, healthy="well", prevalence=p).diagnose(FRESH) for p in (None, 0.01))
    odds = cohort["likelihood_ratio"] / 99
    assert screening["probability"].to_numpy() == pytest.approx(odds / (1 + odds))
    assert screening["outcome"].equals(cohort["outcome"])


@pytest.mark.parametrize("change", [lambda v: v * 1e9, lambda v: v * 1e-9, lambda v: v + 1e8])
def test_units_do_not_matter(model, change):
    other = fitted(X.assign(glucose=change(X["glucose"])), y, None, healthy="well")
    assert other.diagnose(FRESH.assign(glucose=change(FRESH["glucose"])))["outcome"].equals(
        model.diagnose(FRESH)["outcome"]
    )


def test_names_order_and_workers_do_not_matter(model):
    expected = model.diagnose(FRESH)
    renamed = fitted(X, np.where(y == "ill", "z", "a"), None, healthy="a").diagnose(FRESH)
    assert renamed["outcome"].equals(expected["outcome"])
    forward, backward = (fitted(X, y, each, healthy="well").diagnose(FRESH) for each in (QUICK, QUICK[::-1]))
    assert forward["outcome"].equals(backward["outcome"])
    many = pd.concat([FRESH] * 10)
    one, two = (fitted(X, y, None, healthy="well", n_jobs=jobs).diagnose(many) for jobs in (1, 2))
    assert one.equals(two)
    assert pickle.loads(pickle.dumps(model)).diagnose(FRESH).equals(expected)


def test_degenerate_columns_are_named_and_scores_stay_finite():
    extra = X.assign(
        flat=1.0, twin=X["age"], sum=X["age"] + X["glucose"], onesided=np.where(y == "well", 0, X["age"] % 3)
    )
    with pytest.warns(UserWarning, match="Left out: flat .*twin"):
        model = DiagnosticEnsemble(healthy="well").fit(extra, y)
    assert np.isfinite(model.predict_proba(extra)).all()


def test_blind_voters_leave_the_vote():
    blind = [(f"blind{i}", DummyClassifier(strategy="constant", constant="well")) for i in range(3)]
    model = fitted(X, y, ["lda", "bayes", *blind], healthy="well")
    diagnoses = model.diagnose(FRESH)
    assert diagnoses["outcome"].equals(
        fitted(X, y, ["lda", "bayes"], healthy="well").diagnose(FRESH)["outcome"]
    )
    assert set(diagnoses["vote_blind0"]) == {"no-skill"}
    assert "blind0, blind1, blind2" in model.warnings_[0]
    assert set(fitted(X, y, blind, healthy="well").diagnose(FRESH)["outcome"]) == {"needs-exam"}


def test_learned_weights_favour_the_voter_that_sees_the_signal():
    weak = [{"kind": "lda", "name": name, "features": [name]} for name in ("marker", "pain", "glucose")]
    equal, learned = (fitted(X, y, weak, healthy="well", weights=w) for w in ("given", "learned"))
    assert learned.model_.describe().electorate.weights[:3, 0].argmax() == 2
    referred = [(each.diagnose(FRESH)["outcome"] == "needs-exam").mean() for each in (equal, learned)]
    assert referred[1] < referred[0]


def test_repeated_rows_with_random_labels_show_no_skill():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(40), 3)
    areas = []
    for _ in range(8):
        A, labels = rng.normal(size=(40, 5))[groups] + rng.normal(0, 0.01, (120, 5)), (groups % 2)
        ballot, _ = fitted(A, labels, [*QUICK, "kfda", "tree"], groups, healthy=0).model_.panel.held_out
        areas += [roc_auc_score(labels, evidence) for evidence in ballot.tally.pooled[:, :, 0].T]
    assert np.mean(areas) < 0.6


def test_several_diseases_and_differential():
    (A, labels), (fresh, truth) = normal_classes([80, 80, 80], 4), normal_classes([100, 100, 100], 4, seed=1)
    for options, named in [({"healthy": 0}, truth > 0), ({"differential": True}, truth >= 0)]:
        model = fitted(A, labels, **options)
        diagnoses = model.diagnose(fresh)
        assert (diagnoses["diagnosis"][named] == truth[named]).mean() > 0.85
        assert ("healthy" in set(diagnoses["outcome"])) == ("healthy" in options)
        assert model.predict_proba(fresh).sum(axis=1) == pytest.approx(1)


def test_an_explanation_names_what_moved_the_patient(model):
    patient = pd.DataFrame([{"age": 55, "glucose": 150, "marker": 1.3, "sex": "male", "pain": "dull"}])
    assert "Moved most by: glucose (towards sick)" in model.diagnose(patient, explain=True)["reason"][0]


def test_the_id_heads_the_diagnosis_and_is_not_learnt():
    table = X.assign(patient=[f"{i // 2:03}" for i in range(len(X))])
    with pytest.warns(UserWarning, match="1 row with no label"):
        model = DiagnosticEnsemble(QUICK, healthy="well", id="patient").fit(
            table, np.append(y[:-1].astype(object), None)
        )
    assert "patient" not in model.schema_.names
    assert model.model_.panel.held_out[1].groups.max() == 119
    assert model.diagnose(table).iloc[14, 0] == "007"


@pytest.mark.parametrize(
    ("labels", "options", "error", "message"),
    [
        (y, {}, ConfigError, r"which class is healthy.*well \(\d+\), ill"),
        (y, {"healthy": "fine"}, ConfigError, "No class is called 'fine'"),
        (["well"] * 240, {"healthy": "well"}, CohortError, r"1 class: well \(240\)"),
        (["well"] * 239 + ["ill"], {"healthy": "well"}, CohortError, r"ill \(1\), well \(239\)"),
        (y, {"healthy": "well", "max_missed": 5}, ConfigError, "max_missed"),
        (
            y,
            {"healthy": "well", "alternatives": [{"kind": "lda", "features": ["glucos"]}]},
            ConfigError,
            "'glucose'",
        ),
    ],
)
def test_refusals(labels, options, error, message):
    with pytest.raises(error, match=message):
        DiagnosticEnsemble(**options).fit(X, labels)


class Broken(LogisticRegression):
    def decision_function(self, X):
        return np.full(len(X), np.nan)


@pytest.mark.parametrize("alternative", [Broken(), LogisticRegression(C=-1)])
def test_a_failing_alternative_stops_the_run_by_name(alternative):
    with pytest.raises(PluginError, match="'mine' failed"):
        fitted(X, y, ["lda", ("mine", alternative)], healthy="well")

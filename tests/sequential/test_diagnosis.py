"""`SequentialDiagnosis` as a user meets it."""

import io

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.stats import multivariate_normal
from sklearn.base import clone

import multialt
from multialt import SequentialDiagnosis
from multialt.cli import main
from multialt.errors import ConfigError
from tests.samples import QUICK, clinic, normal_classes

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
PRICES = pd.DataFrame(
    {
        "feature": ["age", "glucose", "marker", "sex", "pain"],
        "cost": [0, 12, 20, 0, 1],
        "group": ["", "blood", "blood", "", ""],
        "shared_cost": [None, 5, 5, None, None],
    }
)


def priced(X, cost=1):
    X = pd.DataFrame(X).add_prefix("x")
    return X, pd.DataFrame({"feature": X.columns, "cost": cost})


def by_hand(model, patient):
    """Ask `diagnose` after each result, as a clinic would, and return the path and the last answer."""
    known = [name for name, cost in zip(model.prices_.names, model.prices_.cost, strict=True) if not cost]
    lacking, path = patient.columns[patient.isna().iloc[0]], []
    while True:
        answer = model.diagnose(patient[known + path].reindex(columns=patient.columns), unavailable=lacking)
        if pd.isna(test := answer["next_exam"].iloc[0]):
            return path, answer.iloc[0]
        assert answer["outcome"].iloc[0] == "needs-exam"
        path.append(test)


@pytest.fixture(scope="module")
def model():
    return SequentialDiagnosis(QUICK, healthy="well", costs=PRICES).fit(*clinic(400))


@pytest.fixture(scope="module")
def new():
    return clinic(40, seed=1)[0]


@pytest.mark.parametrize("options", [{}, {"evidence": "vote"}, {"bounds": "closing"}, {"cutoffs_by": "sex"}])
def test_one_result_at_a_time_follows_the_replay_also_after_saving(options, new, tmp_path):
    model = SequentialDiagnosis(QUICK, healthy="well", costs=PRICES, **options).fit(*clinic(400))
    model.save(tmp_path / "model")
    replay, loaded, paths = model.replay(new), multialt.load(tmp_path / "model"), set()
    for row in range(len(new)):
        path, answer = by_hand(loaded, new.iloc[[row]])
        assert path == [new.columns[test] for test in replay.tests[row] if test >= 0]
        assert answer["outcome"] == replay.diagnoses["outcome"].iloc[row]
        assert answer["probability"] == pytest.approx(replay.diagnoses["probability"].iloc[row])
        shared = 5 * ({"glucose", "marker"} <= set(path))
        assert replay.cost[row] == PRICES["cost"][PRICES["feature"].isin(path)].sum() - shared
        paths.add(tuple(path))
    assert len(paths) > 1


def test_evaluation_reports_the_paths_that_diagnose_gives(tmp_path):
    X, y = clinic(160)
    PRICES.to_csv(costs := tmp_path / "costs.csv", index=False)
    options = {"alternatives": QUICK, "healthy": "well", "costs": costs}
    patients = multialt.evaluate(X.assign(y=y), target="y", folds=2, **options).patients
    held = (patients["fold"] == patients["fold"].iloc[0]).to_numpy()
    model = SequentialDiagnosis(**options).fit(X[~held], y[~held])
    for row in np.flatnonzero(held):
        path, answer = by_hand(model, X.iloc[[row]])
        assert [" > ".join(path), answer["outcome"]] == patients[["path", "outcome"]].iloc[row].tolist()


def test_the_evidence_is_the_marginal_density_of_the_results_in_hand():
    X, y = normal_classes([200, 200], columns=4)
    X, costs = priced(X + X[:, [1, 2, 3, 0]] / 2)
    model = SequentialDiagnosis(["lda"], healthy=0, costs=costs, evidence="gaussian").fit(X, y)
    density, some = model.model_.policy.density, [0, 3]
    prepared = density.preparation.transform(X[:9].to_numpy())[:, some]
    healthy, sick = (
        multivariate_normal(mean[some], density.covariance[np.ix_(some, some)]).logpdf(prepared)
        for mean in density.means.T
    )
    evidence = model.progress(X[:9].assign(x1=np.nan, x2=np.nan))["evidence"]
    assert evidence.tolist() == pytest.approx(density.sharpness * (sick - healthy))


def test_a_duplicated_column_adds_no_evidence():
    X, y = normal_classes([300, 300], columns=3)
    X[:, 1] += y
    X, costs = priced(np.column_stack([X, X[:, 0] + 1e-3 * np.sin(np.arange(600))]))
    model = SequentialDiagnosis(["lda"], healthy=0, costs=costs, evidence="gaussian").fit(X, y)
    once, twice = (model.progress(X[:50].assign(**blank))["evidence"] for blank in ({"x3": np.nan}, {}))
    assert twice.tolist() == pytest.approx(once.tolist(), rel=0.02, abs=0.05)
    assert set(model.diagnose(X.assign(x1=np.nan, x2=np.nan, x3=np.nan))["next_exam"].dropna()) == {"x1"}


def test_with_no_result_nobody_is_decided(model, new):
    answer = model.diagnose(new[:1].where(new[:1].isna())).iloc[0]
    assert (answer["outcome"], answer["likelihood_ratio"]) == ("needs-exam", pytest.approx(1))
    assert answer["next_exam"] in new.columns


def test_a_result_that_was_not_asked_for_counts(model):
    patient = pd.DataFrame([{"age": 50, "glucose": 92, "marker": np.nan, "sex": "male", "pain": "dull"}] * 2)
    patient.loc[1, "marker"] = 8
    without, with_it = model.diagnose(patient)["probability"]
    assert model.diagnose(patient)["outcome"][0] == "healthy"
    assert with_it > 3 * without


def test_an_unavailable_test_is_not_offered_but_its_result_counts(model, new):
    waiting = new.assign(glucose=np.nan, marker=np.nan)
    assert set(model.diagnose(waiting)["next_exam"]) == {"glucose"}
    others = model.diagnose(waiting, unavailable="Glucose")
    assert set(others["next_exam"].dropna()) == {"marker"}
    assert model.diagnose(waiting.assign(glucose="Unavailable")).equals(others)
    nothing = model.diagnose(waiting, unavailable=["glucose", "marker"])
    assert nothing["next_exam"].isna().all()
    assert nothing["reason"].str.endswith("No test is left to order.").all()
    assert model.diagnose(new, unavailable="glucose").equals(model.diagnose(new))


@pytest.mark.parametrize(
    ("column", "value"), [("glucose", 5.1), ("pain", "burning"), ("marker", "high"), ("glucose", ">70")]
)
def test_a_doubtful_result_is_referred_by_name(model, column, value):
    patient = pd.DataFrame([{"age": 50, "glucose": 70, "marker": 0.5, "sex": "male", "pain": "dull"}])
    assert model.diagnose(patient)["outcome"][0] == "healthy"
    answer = model.diagnose(patient.assign(**{column: value})).iloc[0]
    assert answer["outcome"] == "needs-exam"
    assert column in answer["reason"]


def test_it_refers_rather_than_pay_for_noise():
    X, y = normal_classes([400, 400], shift=1.5, columns=4)
    X, costs = priced(X, [1, 50, 50, 50])
    model = SequentialDiagnosis(["lda"], healthy=0, costs=costs).fit(X, y)
    replay = model.replay(X)
    assert 0.2 < (replay.diagnoses["outcome"] == "needs-exam").mean() < 0.7
    assert replay.cost.mean() < 0.15 * 151
    assert replay.diagnoses["reason"].str.contains("likely to settle").any()
    assert clone(model).set_params(min_chance=0).fit(X, y).replay(X).cost.mean() > 0.2 * 151


def test_the_next_test_depends_on_the_patient():
    X, y = normal_classes([150] * 4, shift=4, columns=3)
    X[:, 0] += 8 * (y == 2) - 8 * (y == 3) + 4 * (y == 1)
    X[:, 2] += 4 * (y == 0) - 4 * (y == 3)
    X[y == 0, 0] -= 8
    X, costs = priced(X)
    model = SequentialDiagnosis(["lda"], differential=True, costs=costs).fit(X, y)
    waiting = pd.DataFrame({"x0": [8.0, -8.0], "x1": np.nan, "x2": np.nan})
    assert model.diagnose(waiting)["next_exam"].tolist() == ["x1", "x2"]


def test_the_vote_is_used_where_the_boundary_is_curved():
    random = np.random.default_rng(0)
    X, costs = priced(random.normal(size=(1200, 4)))
    y = X["x0"] * X["x1"] > 0
    referred = {}
    for evidence in ("auto", "gaussian"):
        model = SequentialDiagnosis(healthy=False, costs=costs, evidence=evidence).fit(X[:600], y[:600])
        referred[evidence] = (model.replay(X[600:]).diagnoses["outcome"] == "needs-exam").mean()
    assert referred["auto"] < 0.3 < 0.8 < referred["gaussian"]


def test_only_closing_bounds_force_a_decision_and_they_say_so(model, new):
    assert "forced" not in model.diagnose(new)
    X, y = normal_classes([150, 150], shift=1)
    X, costs = priced(X)
    open_, cut = (
        SequentialDiagnosis(["lda"], healthy=0, costs=costs, bounds=bounds).fit(X, y).diagnose(X)
        for bounds in ("wald", "cut-off")
    )
    alike = ~cut["reason"].str.contains("unlike the healthy")
    open_, cut = open_[alike], cut[alike]
    assert (cut["outcome"] != "needs-exam").all()
    assert cut["forced"].any()
    assert (cut["forced"] == (open_["outcome"] == "needs-exam")).all()
    assert (cut["forced"] == cut["reason"].str.startswith("Forced")).all()


def test_the_command_line(model, new, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = clinic(400)
    X.assign(y=y).to_csv("cohort.csv", index=False)
    PRICES.to_csv("costs.csv", index=False)
    (waiting := new.assign(glucose=np.nan, marker=np.nan)).to_csv("new.csv", index=False)
    fit = ["fit", "cohort.csv", "--target", "y", "--healthy", "well", "--costs", "costs.csv", "--out", "m"]
    assert CliRunner().invoke(main, fit).exit_code == 0
    for options, test in [([], "glucose"), (["--unavailable", "glucose"], "marker")]:
        shown = pd.read_csv(
            io.StringIO(CliRunner().invoke(main, ["diagnose", "m", "new.csv", *options]).stdout)
        )
        assert set(shown["next_exam"].dropna()) == {test}
        assert shown["reason"].tolist() == model.diagnose(waiting, unavailable=options[1:])["reason"].tolist()
    PRICES[:4].to_csv("costs.csv", index=False)
    refused = CliRunner().invoke(main, fit)
    assert (refused.exit_code, "no price for 'pain'" in refused.stderr) == (2, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"costs": None}, "--costs"),
        ({"rule": "majority"}, "does not keep"),
        ({"bounds": "wald", "confidence": 0.9}, "cannot keep 'confidence'"),
        ({"bounds": "walt"}, "wald"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(ConfigError, match=message):
        SequentialDiagnosis(**{"healthy": "well", "costs": PRICES} | options).fit(*clinic())

"""Nested blocks with a rule of their own."""

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from multialt import Decision, DiagnosticEnsemble, Rule, load, registry
from multialt.errors import ConfigError, PluginError
from multialt.schema.encoded import Encoded
from tests.ensemble.test_budget_holds import shifted, simulate, within
from tests.samples import QUICK, fitted, normal_classes

X, Y = normal_classes([120, 120])
NEW = normal_classes([150, 150], seed=1)[0]
THREE = ["lda", "bayes", "knn"]


def block(rule, members=THREE, name="inner", **options):
    return {"name": name, "rule": rule, "alternatives": members, **options}


def words(panel, rows):
    return np.array(["healthy", "sick", "unsure"])[panel.decide(rows).outcomes]


@pytest.mark.parametrize("outer", ["budgeted-majority", "majority", "min-loss"])
@pytest.mark.parametrize("counts", [[120, 120], [100, 100, 100]])
@pytest.mark.parametrize(
    ("rule", "options"),
    [("majority", {}), ("majority", {"quorum": 3}), ("min-loss", {"miss": 50}), ("budgeted-majority", {})],
)
def test_a_block_votes_as_it_would_decide_alone_also_after_saving(rule, options, counts, outer, tmp_path):
    X, y = normal_classes(counts)
    new = normal_classes(counts, seed=1)[0]
    alone = fitted(X, y, THREE, healthy=0, rule=rule, rule_options=options)
    entries = [block(rule, **options), "min-distance", "least-squares"]
    fitted(X, y, entries, healthy=0, rule=outer).save(tmp_path / "m")
    table = load(tmp_path / "m").diagnose(new)
    assert (table["vote_inner"] == words(alone.model_.panel, new)).all()
    assert (table["vote_inner.knn"] == alone.diagnose(new)["vote_knn"]).all()


@pytest.mark.parametrize("outer", ["budgeted-majority", "majority"])
def test_its_vote_counts_once(outer):
    model = fitted(
        X, Y, [block("majority", quorum=3), "min-distance", "least-squares"], healthy=0, rule=outer
    )
    votes = model.diagnose(NEW)[["vote_inner", "vote_min-distance", "vote_least-squares"]]
    majority = np.select(
        [(votes == side).sum(axis=1) > 1 for side in ("healthy", "sick")], ["healthy", "sick"], "unsure"
    )
    assert (words(model.model_.panel, NEW) == majority).all()
    assert (votes["vote_inner"] != votes["vote_min-distance"]).any()


def test_rules_nest_within_rules_and_name_diseases():
    X, y = normal_classes([80, 80, 80], shift=3)
    middle = ["lda", block("majority", ["bayes", "knn"]), "min-distance"]
    alone = fitted(X, y, middle, differential=True, rule="majority").model_.panel.decide(X)
    table = fitted(X, y, ["least-squares", block("majority", middle, "middle")], differential=True).diagnose(
        X
    )
    named = np.where(alone.outcomes == Decision.SICK, alone.candidates.argmax(axis=1).astype(str), "unsure")
    assert (table["vote_middle"] == named).all()
    agree = table["vote_middle.inner.bayes"] == table["vote_middle.inner.knn"]
    assert (table["vote_middle.inner"] == table["vote_middle.inner.knn"].where(agree, "unsure")).all()


def test_votes_that_the_budget_cannot_afford_are_dropped_and_the_reason_says_so():
    table = fitted(X, Y, [block("majority")], healthy=0).diagnose(NEW)
    dropped = table[(table.outcome == "needs-exam") & table.reason.str.contains("Votes")]
    assert set(dropped.vote_inner) == {"healthy", "sick"}
    assert dropped.reason.str.contains("too weakly").all()


class ByHeart(Rule):
    """It makes no error on the rows that it has learnt from."""

    def fit(self, ballot, truth):
        self.nearest_ = KNeighborsClassifier(1).fit(ballot.evidence, truth.y)

    def decide(self, ballot):
        sick = self.nearest_.predict(ballot.evidence)
        return Decision(np.where(sick, Decision.SICK, Decision.HEALTHY), sick[:, None] == [0, 1])


class Contradicts(Rule):
    def decide(self, ballot):
        return Decision(
            np.full(len(ballot.evidence), Decision.SICK), np.tile([True, False], (len(ballot.evidence), 1))
        )


@pytest.fixture
def plugin_rules(monkeypatch):
    kinds = [
        registry.Kind("rule", each.__name__, each, "plugin", "1", "plugin", (), None)
        for each in (ByHeart, Contradicts)
    ]
    monkeypatch.setattr(registry.installed(), "kinds", registry.installed().kinds + kinds)


@pytest.mark.usefixtures("plugin_rules")
@pytest.mark.parametrize(
    ("alternatives", "shifts", "decided"),
    [
        pytest.param([block("majority")], [2.0], 0.45, id="alone"),
        pytest.param([block("majority"), "min-distance", "least-squares"], [2.0], 0.45, id="one of three"),
        pytest.param(
            [block("majority"), block("min-loss", QUICK, "b", exam=9), "lda"], [2.0], 0.45, id="two of three"
        ),
        pytest.param([block("budgeted-majority", max_missed=0.3)], [2.0], 0.45, id="a looser budget"),
        pytest.param([block("majority")], [3.0, 1.5], 0.2, id="two diseases"),
        pytest.param([block("majority")], [0.0], 0, id="noise"),
        pytest.param([block("ByHeart")], [2.0], 0.3, id="a rule that learns by heart"),
    ],
)
def test_the_outermost_budget_holds(alternatives, shifts, decided):
    cleared, alarmed = simulate(shifted(shifts), [80] * (len(shifts) + 1), 25, alternatives)
    assert within(alarmed[:, 0], 0.05)
    assert all(within(cleared[:, disease], 0.05) for disease in range(1, len(shifts) + 1))
    assert min(cleared[:, 0].mean(), alarmed[:, 1].mean()) >= decided


def test_recalibration_fits_the_inner_rule_again():
    model = fitted(X, Y, [block("budgeted-majority"), "lda", "bayes"], healthy=0).model_
    before = words(model.panel, NEW)
    local, y = normal_classes([600, 600], seed=2)
    local[:, 0] -= 1
    adapted = model.recalibrated(Encoded(local), y, None)

    def missed(panel):
        return np.mean(panel.ballot(local[y == 1]).inner_votes[panel.levels[0].nodes[-1]] == Decision.HEALTHY)

    assert missed(adapted.panel) <= 0.05 < 0.15 < missed(model.panel)
    assert (words(model.panel, NEW) == before).all()


def test_an_inner_rules_warning_names_its_block():
    model = fitted(
        X, Y, [block("budgeted-majority", max_missed=0.001), block("majority", name="b"), "lda"], healthy=0
    )
    (warning,) = model.warnings_
    assert warning.startswith("In the block 'inner': Nobody can be called healthy")


def test_priors_move_the_choices_of_an_inner_majority():
    def sick_votes(priors):
        model = fitted(X, Y, [block("majority", [{"kind": "lda", "priors": priors}])], healthy=0)
        return (model.diagnose(NEW).vote_inner == "sick").sum()

    assert sick_votes({0: 0.1, 1: 0.9}) > sick_votes("equal") + 30


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (block("majorty"), r"\[0\]\.rule: .*Did you mean 'majority'"),
        (block("majority", quorom=2), "Did you mean 'quorum'"),
        (block(None, quorum=2), "Unknown key 'quorum'"),
        (block("min-loss", [{"kind": "lda", "priors": "equal"}]), "'min-loss' calibrates every score"),
        (block("majority", [{"kind": "bayes", "criterion": "max-likelihood"}]), "outer rule"),
    ],
)
def test_mistakes_are_named(entry, message):
    with pytest.raises(ConfigError, match=message):
        DiagnosticEnsemble([entry], healthy=0).fit(X, Y)


@pytest.mark.usefixtures("plugin_rules")
def test_a_rule_that_contradicts_itself_stops_the_run_at_any_level():
    with pytest.raises(PluginError, match=r"'Contradicts' failed.*says sick, but leaves only the healthy"):
        fitted(X, Y, healthy=0, rule="Contradicts")
    with pytest.raises(PluginError, match=r"'Contradicts' of the block 'inner'.*says sick"):
        fitted(X, Y, [block("Contradicts")], healthy=0)

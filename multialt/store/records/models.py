"""The records of the fitted models, and of their parts other than the alternatives."""

from multialt.checks.fingerprints import Fingerprints
from multialt.ensemble.calibration import Calibration
from multialt.ensemble.levels import Level
from multialt.ensemble.model import EnsembleModel
from multialt.ensemble.panel import Panel
from multialt.ensemble.scorers import Scorers
from multialt.ensemble.voters import Voter
from multialt.ensemble.weighing import Weighing
from multialt.model.fitted import Origin
from multialt.model.history import Event
from multialt.model.prices import Prices
from multialt.notices import Notice
from multialt.rules.ballot import Questions, Strata
from multialt.rules.base import Rule
from multialt.rules.budgeted_majority import BudgetedMajority
from multialt.rules.electorate import Electorate
from multialt.rules.majority import Majority
from multialt.rules.min_loss import MinLoss
from multialt.schema.preparation import Preparation
from multialt.schema.schema import Column, Schema
from multialt.sequential.bounds import Bounds, TextbookBounds
from multialt.sequential.density import Density
from multialt.sequential.model import SequentialModel
from multialt.sequential.plans import Panels
from multialt.sequential.policy import Policy
from multialt.store.records.record import Anything, Array, Number, Record
from multialt.trust.guard import Guard
from multialt.trust.likeness import Likeness
from multialt.trust.profiles import Profiles
from multialt.trust.shift import Distributions

_MODEL = {
    "schema": Schema,
    "classes": Array,
    "questions": Questions,
    "guard": Guard,
    "origin": Origin,
    "notices": list,
}
_BOUNDS = {
    "questions": Questions,
    "low": Array,
    "high": Array,
    "usual_gap": Number,
    "hardest": Array | None,
    "deviations": Number,
}


def _arrays(*names: str) -> dict[str, type]:
    return dict.fromkeys(names, Array)


RECORDS = [
    Record("ensemble", EnsembleModel, _MODEL | {"panel": Panel}),
    Record(
        "sequential",
        SequentialModel,
        _MODEL | {"smaller": list, "full": Panel, "policy": Policy, "bounds": str, "rule": BudgetedMajority},
        attributes={"bounds": "bounds_name", "rule": "path_rule"},
    ),
    Record(
        "origin",
        Origin,
        {
            "id": str | None,
            "target": str | None,
            "left_out": dict,
            "fingerprints": Fingerprints,
            "subject": str,
            "warnings": list,
            "history": list,
            "local": Fingerprints | None,
        },
    ),
    Record(
        "event",
        Event,
        {"kind": str, "where": str | None, "date": str | None, "patients": int | None, "rates": list},
    ),
    Record("fingerprints", Fingerprints, {"marks": Array, "slots": int, "rows": int, "columns": int}),
    Record("notice", Notice, {"code": str, "columns": list | tuple, "rows": list | tuple, "values": dict}),
    Record("schema", Schema, {"columns": list, "constants": list}),
    Record(
        "column",
        Column,
        {"name": str, "categories": list | None, "label": str | None, "unit": str | None, "missing": list},
    ),
    Record("questions", Questions, {"classes": list, "healthy": int | None}),
    Record(
        "guard",
        Guard,
        _arrays("plausible", "seen", "usual")
        | {"margin": Number, "profiles": Profiles, "likenesses": list}
        | {"distributions": Distributions | None, "most_blanks": int},
    ),
    Record(
        "likeness",
        Likeness,
        _arrays("columns", "centre", "spread", "powers", "shift", "stretch")
        | {"label": int, "precision": Array | None, "cutoff": Number},
    ),
    Record(
        "distributions",
        Distributions,
        _arrays("edges", "below", "drifts", "filled", "patients") | {"rows_each": Number},
    ),
    Record("profiles", Profiles, _arrays("typical", "marked", "opposite")),
    Record(
        "panel",
        Panel,
        {"scorers": Scorers, "weighing": Weighing, "rule_name": str, "rule": Rule, "strata": Strata}
        | {"levels": list},
    ),
    Record(
        "level",
        Level,
        {"name": str, "nodes": list, "weighing": Weighing, "rule_name": str, "rule": Rule, "notices": list},
    ),
    Record("strata", Strata, {"column": int | None, "names": list}),
    Record("scorers", Scorers, {"classes": Array, "voters": list, "preparations": list, "ranges": Array}),
    Record("voter", Voter, {"name": str, "estimator": Anything, "preparation": int, "order_": Array}),
    Record(
        "preparation",
        Preparation,
        {"columns": list, "scale": str, "one_hot": bool}
        | _arrays(
            "numeric_",
            "indicated_",
            "levels_",
            "fills_",
            "centre_",
            "spread_",
            "powers_",
            "shift_",
            "stretch_",
        ),
    ),
    Record(
        "weighing",
        Weighing,
        {"questions": Questions, "electorate": Electorate, "learns_weights": bool}
        | {"calibration": Calibration, "pooling": Calibration, "shares": Array},
    ),
    Record("electorate", Electorate, {"names": list, "blocks": list, "weights": Array}),
    Record("calibration", Calibration, _arrays("centre", "scale", "slope", "offset")),
    Record(
        None,
        BudgetedMajority,
        {"max_missed": Number, "max_false_alarms": Number, "confidence": Number | None}
        | {"low_": Array, "high_": Array, "hardest_": Array | None, "promises_": list},
    ),
    Record(None, Majority, {"quorum": int | None}),
    Record(None, MinLoss, {"miss": Number, "false_alarm": Number, "exam": Number}),
    Record(
        "policy",
        Policy,
        {"questions": Questions, "shares": Array, "density": Density, "panels": Panels, "prices": Prices}
        | {"bounds": Bounds, "min_chance": Number, "cheapest_first": bool, "strata": Strata},
    ),
    Record(
        "density",
        Density,
        {"preparation": Preparation, "sharpness": Number} | _arrays("means", "covariance", "whole"),
    ),
    Record("panels", Panels, _arrays("tests", "gains")),
    Record("prices", Prices, {"names": list, "cost": Array, "groups": list, "shared": Array}),
    Record("bounds", Bounds, _BOUNDS),
    Record(
        "textbook-bounds",
        TextbookBounds,
        _BOUNDS | {"errors": Array, "steps": int, "exponent": Number | None},
    ),
]

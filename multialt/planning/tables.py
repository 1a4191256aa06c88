"""A plan's tables: as text for the page, the notebook and the terminal, and as DataFrames."""

from dataclasses import replace
from typing import Any

import pandas as pd

from multialt.evaluation.intervals import Measure
from multialt.evaluation.summary import Summary
from multialt.planning.needs import HIGH_POWER
from multialt.planning.panels import Row
from multialt.planning.wording import price
from multialt.report.frames import as_frame
from multialt.report.tables import Cell, Table, cell, rate_names
from multialt.report.voice import told
from multialt.report.wording import THOUSANDTHS, rate

Cells = list[str | Cell]
_MOST_OTHERS = 10


def panels(summary: Summary) -> Table:
    """Each size's measures, with its price if there are prices."""
    names = rate_names(summary)
    prices = ["Price"] if "price" in summary["panels"][0] else []
    rows: list[Cells] = [
        [
            Cell(f"{row['size']:,}", flag=_standing(summary, row)),
            *([_price(row)] if prices else []),
            *(_rate(row[key]) for key in names),
            cell(row["auc"], THOUSANDTHS),
        ]
        for row in summary["panels"]
    ]
    return Table(["Panel", *prices, *names.values(), "AUC"], rows)


def members(summary: Summary) -> Table:
    """What each panel adds to the one before."""
    rows: list[Cells] = []
    before = 0
    for row in summary["panels"][:-1]:
        rows.append([f"{row['size']:,}", ", ".join(row["measurements"][before:])])
        before = row["size"]
    return Table(["Panel", "Adds"], rows, text_columns=2)


def diseases(summary: Summary) -> Table:
    """Each disease's misses, with the recommended panel and with the full one."""
    shown = [row for row in summary["panels"][:-1] if row["size"] == summary["recommended"]]
    shown.append(summary["panels"][-1])
    missed = rate_names(summary)["missed"]
    return Table(
        [told(summary, "Disease"), *(f"{missed} with {row['size']:,}" for row in shown)],
        [[name, *(_rate(row["diseases"][name]) for row in shown)] for name in shown[0]["diseases"]],
    )


def choices(summary: Summary) -> Table:
    """How often the folds chose each member of the recommended panel, and its closest rivals."""
    folds = summary["folds"] * summary["repeats"]
    rows: list[Cells] = [[each["measurement"], f"{each['folds']} of {folds}"] for each in summary["choices"]]
    size = summary["recommended"]
    if others := rows[size : size + _MOST_OTHERS]:
        left = len(rows) - size - len(others)
        others.insert(0, [f"Not in the panel (and {left} more)" if left else "Not in the panel"])
    return Table(["Measurement", "Folds that chose it"], rows[:size] + others)


def sizes(summary: Summary) -> Table:
    """The learning curve."""
    rows: list[Cells] = []
    for point in summary["sizes"]:
        patients = Cell(f"{point['patients']:,}")
        if point["extrapolated"]:
            patients = replace(patients, flag="extrapolated")
        elif point["too_few_for_budget"]:
            patients = replace(patients, flag="too few for the budget")
        rows.append([patients, cell(point["referred"]), cell(point["auc"], THOUSANDTHS)])
    return Table([told(summary, "Patients learnt from"), "Referred", "AUC"], rows)


def needed(summary: Summary) -> Table:
    """The patients that a study needs, by the rate that the model truly has."""
    found = summary["needed"]
    names = rate_names(summary)
    several = len(summary["patients_by_class"]) > 2 or summary["healthy"] is None
    among = {
        "missed": "patients of each disease" if several else "sick patients",
        "false_alarms": "healthy patients",
    }
    rows: list[Cells] = []
    for key, budget in found["budgets"].items():
        rows.append([f"{names[key]} under {rate(budget)}: {told(summary, among[key])}"])
        rows += [
            [
                Cell(rate(design["true_rate"]), flag="as measured here" if design["measured"] else ""),
                _design(design, design["patients"], design["errors_allowed"]),
                _design(design, design["patients_at_high_power"], design["errors_allowed_at_high_power"]),
            ]
            for design in found["designs"]
            if design["rate"] == key
        ]
    return Table(["If the true rate is", f"{rate(found['power'])} power", f"{rate(HIGH_POWER)} power"], rows)


def frames(summary: Summary) -> dict[str, pd.DataFrame]:
    """Every table that the summary has rows for. A measure is three columns: x, x_low and x_high."""
    flat = [{key: value for key, value in row.items() if key != "diseases"} for row in summary["panels"]]
    by_disease = [
        {"size": row["size"], "disease": name, "missed": missed}
        for row in summary["panels"]
        for name, missed in row.get("diseases", {}).items()
    ]
    found = {
        "panels": as_frame(flat, "size"),
        "diseases": as_frame(by_disease, "size", "disease"),
        "choices": as_frame(summary["choices"], "measurement"),
        "sizes": as_frame(summary["sizes"], "patients"),
        "needed": as_frame(summary["needed"]["designs"] if summary["needed"] else []),
    }
    return {name: frame for name, frame in found.items() if len(frame)}


def _price(row: Row) -> Cell:
    """The named panel's, over the mean of those that were measured if the folds chose differently."""
    named = price(row["price"])
    in_folds = price(row["price_in_folds"])
    return Cell(named, "" if in_folds == named else f"{in_folds} in folds")


def _rate(measure: Measure) -> Cell:
    """Among so many rates some are a little above the budget by chance. Only a broken one is flagged."""
    shown = cell(measure)
    return shown if shown.alarming else replace(shown, flag="")


def _standing(summary: Summary, row: Row) -> str:
    if row["size"] == summary["recommended"]:
        return "recommended"
    if not row["beats_chance"]:
        return "may be chance"
    if row is summary["panels"][-1]:
        return "all"
    return "about as good" if row["about_as_good"] else ""


def _design(design: dict[str, Any], patients: int | None, errors: int | None) -> Cell:
    if patients is None:
        return Cell("–", "cannot be shown" if design["true_rate"] >= design["budget"] else "too near to show")
    return Cell(f"{patients:,}", f"at most {errors:,} wrong" if errors else "none wrong")

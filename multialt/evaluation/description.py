"""The cohort itself: the baseline table, how far apart the classes lie, and odds ratios. No row is shown."""

from dataclasses import asdict
from typing import Any

import numpy as np

from multialt.alternatives.lda import FisherLDA
from multialt.alternatives.logistic import Logistic
from multialt.alternatives.odds_ratios import logistic_inference
from multialt.alternatives.scoring import fit_and_hold_out
from multialt.alternatives.separability import separability
from multialt.arrays import Bools, Floats, Ints, column_spread, groups_of, patients_by_class
from multialt.cohort.cohort import Cohort
from multialt.evaluation.disclosure import FEWEST_SHOWN, RARE, named_categories
from multialt.model.fitted import FittedModel
from multialt.numerics.sampling import sample_patients
from multialt.rules.ballot import Questions
from multialt.schema.preparation import Preparation, column_quantiles, usual_values

MOST_DESCRIBED = 60
MOST_CLASSES_SHOWN = 8
_MOST_CATEGORIES = 8
_MOST_FOR_COVARIANCE = 200
_SAMPLE_ROWS, _SAMPLE_CELLS = 20_000, 4_000_000


def class_differences(values: Floats, levels: Ints, y: Ints) -> Floats:
    """For each column, the largest standardised difference between one class's mean and the others'."""
    rows = _sample(values, y, None)
    coding = Preparation(list(range(len(levels))), "none").fit(values[rows], levels)
    coded, y = coding.transform(values[rows]), y[rows]
    coded = (coded - coded.mean(axis=0)) / column_spread(coded)
    differences, columns = np.zeros(len(levels)), np.concatenate([coding.numeric_, coding.indicated_])
    for own in (y == index for index in np.unique(y)[1 if len(np.unique(y)) <= 2 else 0 :]):
        spread = np.sqrt((coded[own].var(axis=0) + coded[~own].var(axis=0)) / 2)
        gaps = np.abs(coded[own].mean(axis=0) - coded[~own].mean(axis=0)) / np.maximum(spread, 0.01)
        np.maximum.at(differences, columns, gaps)
    return differences


def baseline_table(cohort: Cohort, y: Ints, classes: list[str]) -> list[dict[str, Any]]:
    """Each measurement by class, over rows. Of a wide table, the `MOST_DESCRIBED` that differ most."""
    schema, values = cohort.schema, cohort.values
    differences = class_differences(values, schema.levels, y)
    shown = np.sort(np.argsort(-differences, kind="stable")[:MOST_DESCRIBED])
    largest = np.sort(np.argsort(-np.bincount(y), kind="stable")[:MOST_CLASSES_SHOWN])
    members = {classes[index]: y == index for index in largest if (y == index).any()}
    table = []
    for place in shown:
        column, cells = schema.columns[place], values[:, place]
        known = ~np.isnan(cells)
        by_class = {label: cells[rows & known] for label, rows in members.items()}
        entry = {"feature": column.name, "missing": float(1 - known.mean()), "difference": differences[place]}
        if column.categories is None:
            entry["quartiles"] = {
                label: _quartiles(by_class[label], cohort.patients[rows & known])
                for label, rows in members.items()
            }
        else:
            named = named_categories(cohort, place)
            entry["categories"] = _category_shares(column.categories, named, cells[known], by_class)
        table.append(entry)
    return table


def class_geometry(cohort: Cohort, questions: Questions) -> dict[str, Any]:
    """The distances between pairs of classes, and the classes on Fisher's axes."""
    rows = _sample(cohort.values, cohort.y, cohort.groups, 5_000)
    values, y, labels = cohort.values[rows], cohort.y[rows], questions.classes
    groups, levels = groups_of(cohort.groups, rows), cohort.schema.levels
    prepared = Preparation(list(range(len(levels)))).fit(values, levels).transform(values)
    shown = np.sort(np.argsort(-np.bincount(y), kind="stable")[:MOST_CLASSES_SHOWN])
    kept = np.isin(y, shown)
    pairs = separability(prepared[kept], y[kept]) if prepared.shape[1] <= _MOST_FOR_COVARIANCE else []
    learnable = patients_by_class(y, groups).min() >= 2
    return {
        "separability": [
            asdict(pair) | {"classes": [labels[each] for each in pair.classes]} for pair in pairs
        ],
        "projection": _projection(
            prepared, y, groups, {labels[each]: each for each in shown}, questions.healthy
        )
        if learnable
        else [],
    }


def odds_ratios(model: FittedModel, cohort: Cohort) -> dict[str, Any] | None:
    """Unpenalised logistic regression of being sick, on the columns of the first logistic alternative."""
    voter = next((each for each in model.describe().members if _is_logistic(each.estimator)), None)
    if voter is None:
        return None
    if model.questions.healthy is None:
        return {"alternative": voter.name, "problem": "Odds ratios need a healthy class.", "terms": []}
    usual = usual_values(cohort.values, cohort.schema.levels)
    columns: dict[str, Floats] = {}
    for name in model.schema.take(np.array(voter.preparation.columns)).names:
        columns |= _terms(cohort, cohort.schema.names.index(name), usual)
    if len(columns) > _MOST_FOR_COVARIANCE:
        problem = (
            f"Odds ratios are given for up to {_MOST_FOR_COVARIANCE} terms. Choose some with 'features'."
        )
        return {"alternative": voter.name, "problem": problem, "terms": []}
    if not columns:
        return None
    sick = cohort.y != model.questions.healthy
    found = logistic_inference(np.column_stack(list(columns.values())), sick, list(columns), cohort.groups)
    return {"alternative": voter.name} | asdict(found)


def bin_count(patients: int) -> int:
    """How many bins a histogram of so many patients can bear."""
    return int(np.clip(1.4 * np.sqrt(patients), 8, 40))


def _terms(cohort: Cohort, place: int, usual: Floats) -> dict[str, Floats]:
    """A measurement's columns in the regression. Categories that may not be named share one."""
    column = cohort.schema.columns[place]
    cells = np.nan_to_num(cohort.values[:, place], nan=usual[place])
    if column.categories is None:
        return {f"{column.title}, per {column.unit}" if column.unit else column.title: cells}
    names = np.where(named_categories(cohort, place), column.categories, RARE)
    reference = names[int(usual[place])]
    return {
        f"{column.title}: {name} against {reference}": (names[cells.astype(np.intp)] == name).astype(float)
        for name in dict.fromkeys(names)
        if name != reference
    }


def _is_logistic(estimator: Any) -> bool:
    """Whether it is logistic regression, perhaps tuned or wrapped."""
    if isinstance(estimator, list):
        return any(map(_is_logistic, estimator))
    inner = estimator.get_params(deep=False).values() if hasattr(estimator, "fit_held_out") else ()
    return isinstance(estimator, Logistic) or any(map(_is_logistic, inner))


def _sample(values: Floats, y: Ints, groups: Ints | None, most: int = _SAMPLE_ROWS) -> Ints:
    return sample_patients(y, groups, min(most, max(500, _SAMPLE_CELLS // values.shape[1])))


def _quartiles(known: Floats, patients: Ints) -> list[float] | None:
    """Of fewer than `FEWEST_SHOWN` patients they would give their own measurements away."""
    if np.count_nonzero(np.bincount(patients)) < FEWEST_SHOWN:
        return None
    return list(column_quantiles(known[:, None], np.array([0.25, 0.5, 0.75]))[:, 0])


def _category_shares(
    categories: list[str], named: Bools, known: Floats, by_class: dict[str, Floats]
) -> dict[str, Any]:
    commonest = np.argsort(-np.bincount(known.astype(np.intp), minlength=len(categories)), kind="stable")
    return {
        categories[index]: {
            label: {"count": int((own == index).sum()), "of": len(own)} for label, own in by_class.items()
        }
        for index in np.sort(commonest[named[commonest]][:_MOST_CATEGORIES])
    }


def _projection(
    prepared: Floats, y: Ints, groups: Ints | None, shown: dict[str, int], healthy: int | None
) -> list[dict[str, Any]]:
    """Each class's mean and covariance on the first two axes.

    Rows are placed by their held-out scores, which are affine in Fisher's coordinates. Projecting the rows
    that made the axes would separate any wide cohort.
    """
    scores = fit_and_hold_out(FisherLDA(), prepared, y, groups)
    contrasts = scores[:, 1:] - scores[:, :1]
    if len(shown) == 2:
        places = contrasts / column_spread(contrasts) * (-1 if healthy == 1 else 1)  # the sick to the right
        edges = np.linspace(places.min(), places.max() + 1e-9, bin_count(len(y)) + 1)
        return [
            {
                "class": label,
                "edges": edges,
                "shares": np.histogram(places[y == own], edges)[0] / (y == own).sum(),
            }
            for label, own in shown.items()
        ]
    if not np.ptp(contrasts, axis=0).any():
        return []
    axes = np.asarray(FisherLDA().fit(contrasts, y).transform(contrasts))
    places = np.column_stack([axes, np.zeros((len(y), 2))])[:, :2]
    return [
        {"class": label, "mean": places[y == own].mean(axis=0), "covariance": np.cov(places[y == own].T)}
        for label, own in shown.items()
    ]

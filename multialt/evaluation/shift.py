"""Which measurements of an outside cohort differ from those that a model learnt from."""

from typing import Any

import numpy as np
from scipy.special import ndtri

from multialt.arrays import Floats
from multialt.model.fitted import FittedModel

NOTABLE_DIFFERENCE = 0.25
NOTABLE_SHARE = 0.05


def shifts(model: FittedModel, values: Floats, unread: Floats, patients: int) -> list[dict[str, Any]]:
    """Compare each column with training, the most shifted first.

    `unread` is each column's share of cells that the model cannot read, such as new categories. A column has
    `shifted` if its mean moved by a quarter of a standard deviation and by more than chance allows over all
    columns, or if one value in twenty is implausible or unread, or if it was not measured at all.
    """
    guard, difference = model.guard, _differences(model, values)
    strange = ((values < guard.plausible[0]) | (values > guard.plausible[1])).mean(axis=0) + unread
    blank = np.isnan(values).mean(axis=0) - unread
    # The training cohort's size is not kept, so its mean is taken to be as uncertain as this one's.
    chance = -ndtri(0.025 / len(blank)) * np.sqrt(2 / patients)
    size = np.nan_to_num(np.abs(difference))
    shifted = (size > max(NOTABLE_DIFFERENCE, chance)) | (strange >= NOTABLE_SHARE) | (blank == 1)
    return [
        {
            "feature": model.schema.columns[column].name,
            "difference": difference[column],
            "implausible": strange[column],
            "missing": blank[column],
            "shifted": shifted[column],
        }
        for column in np.lexsort((-size, ~shifted))
    ]


def _differences(model: FittedModel, values: Floats) -> Floats:
    """The change in each mean, in training's standard deviations; of categories, the largest change.

    The model's preparations hold training's means. A column that none of them standardises gets NaN.
    """
    found = np.full(values.shape[1], np.nan)
    for preparation in {id(each.preparation): each.preparation for each in model.describe().members}.values():
        if preparation.scale == "none":
            continue
        count, columns = (
            len(preparation.numeric_),
            np.concatenate([preparation.numeric_, preparation.indicated_]),
        )
        for place, column in enumerate(columns):
            known = values[:, column][~np.isnan(values[:, column])]
            if not len(known):
                continue
            centre, spread = preparation.centre_[place], preparation.spread_[place]
            if place < count:
                found[column] = (known.mean() - centre) / spread
            else:
                seen = (known == preparation.levels_[place - count]).mean()
                spread = np.sqrt((seen * (1 - seen) + centre * (1 - centre)) / 2) or 0.01
                found[column] = np.fmax(found[column], abs(seen - centre) / spread)
    return found

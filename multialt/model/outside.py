"""Read another site's labelled cohort by a fitted model's columns."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from multialt.cohort.cohort import Cohort
from multialt.config.map_file import MapSource, load_map
from multialt.config.settings import Config
from multialt.files import PathLike
from multialt.model.fitted import FittedModel
from multialt.schema.labels import match_label

Source = PathLike | pd.DataFrame


def read_outside(
    model: FittedModel, healthy: object, source: Source, options: Mapping[str, Any], map: MapSource | None
) -> tuple[Config, Cohort]:
    """Read by `options`, with the model's target and its id, if that is there, as the defaults.

    `healthy` is as the model was given it: the labels of a list are one class.
    """
    origin = model.origin
    known: dict[str, Any] = {
        "target": origin.target,
        "healthy": healthy if isinstance(healthy, list | tuple) else None,
    }
    known["differential"] = model.questions.healthy is None or None
    config = Config().overridden(**known).overridden(**options).naming(source)
    site_map = None if map is None else load_map(map, model.schema, model.classes, [origin.target, origin.id])
    cohort = config.read_cohort(source, model.schema, site_map)
    if (
        config.data.id is None
        and origin.id is not None
        and match_label(origin.id, cohort.left_out) is not None
    ):
        config = config.overridden(id=origin.id)
        cohort = config.read_cohort(source, model.schema, site_map)
    return config, cohort

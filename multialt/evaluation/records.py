"""Put measured rates into a model's record."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from multialt.cohort.cohort import Cohort
from multialt.config.settings import Config
from multialt.errors import ConfigError, OutputError
from multialt.evaluation.crossvalidation import has_cutoffs_by_site
from multialt.evaluation.outcomes import BROKEN
from multialt.files import PathLike
from multialt.model.fitted import FittedModel
from multialt.model.history import Event
from multialt.store.model_file import SavedModel, open_model, save_model

_RATES = ("missed", "ruled_out", "false_alarms", "referred")


def recorded_rates(
    overall: Mapping[str, Any], *parts: Mapping[str, Mapping[str, Any]]
) -> list[dict[str, Any]]:
    """The rates of an `Event`, from the measures of a whole cohort and of its named diseases or sites."""
    named: list[tuple[str | None, Mapping[str, Any]]] = [(None, overall)]
    named += [each for part in parts for each in part.items()]
    return [
        {"rate": rate, "among": among}
        | {key: float(measure[key]) for key in ("value", "low", "high")}
        | {"budget": measure.get("budget"), "broken": measure.get("verdict") == BROKEN}
        for among, measures in named
        for rate in _RATES
        if (measure := measures.get(rate)) and measure["value"] is not None
    ]


def check_recordable(cohort: Cohort, config: Config) -> None:
    """Refuse an evaluation whose rates are not those of the model that it would save."""
    if has_cutoffs_by_site(cohort, config):
        raise ConfigError(
            "With cutoffs_by on the site, the rates are those of a model adapted to each site, so no single "
            "model can record them. Leave out --record. 'multialt adapt' records each site's own."
        )


def record_holder(saved: SavedModel, path: PathLike) -> SavedModel:
    """The model whose record grows: the one at `path`, which must be `saved` itself, or else `saved`."""
    if not Path(path).exists():
        return saved
    there = open_model(path)
    if not _answer_alike(there.model, saved.model):
        raise OutputError(
            f"{path} holds another model than the one that is measured, so nothing is recorded in it. Give "
            "--record that model's file, or a new name."
        )
    return there


def attach(event: Event, saved: SavedModel, path: PathLike) -> None:
    """Write the model to `path`, with `event` at the end of its record."""
    holder = record_holder(saved, path)
    save_model(replace(holder, model=holder.model.recording(event)), path)


def _answer_alike(one: FittedModel, other: FittedModel) -> bool:
    if one.schema.names != other.schema.names or one.describe().budget != other.describe().budget:
        return False
    rows = one.probe_rows()
    ours, theirs = one.probe_answers(rows), other.probe_answers(rows)
    return ours.shape == theirs.shape and bool(np.allclose(ours, theirs, atol=1e-6))

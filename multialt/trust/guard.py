"""Guards: refer the patient whom the model has no ground to judge."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from multialt.arrays import Floats, Ints
from multialt.checks.ranges import plausible_ranges
from multialt.errors import ConfigError
from multialt.notices import Notice
from multialt.numerics.sampling import sample_patients
from multialt.rules.base import Decision
from multialt.schema.encoded import Encoded
from multialt.schema.preparation import usual_values
from multialt.schema.schema import Schema
from multialt.trust.blanks import Profiles

Ranges = Mapping[str, tuple[float | None, float | None]]
_PROFILE_ROWS = 20_000


@dataclass(eq=False)
class Guard:
    """What is plausible for each column, in the encoded form.

    Attributes
    ----------
    plausible : ndarray of shape (2, n_columns)
        The lowest and highest value that may be judged.
    seen : ndarray of shape (2, n_columns)
        The range in training, typos aside.
    usual : ndarray of shape (n_columns,)
        The cohort's medians and commonest categories.
    profiles : Profiles
        What each class's blank tests might have shown.
    """

    plausible: Floats
    seen: Floats
    usual: Floats
    profiles: Profiles

    @classmethod
    def fit(cls, schema: Schema, values: Floats, y: Ints, ranges: Ranges) -> Self:
        levels, names = schema.levels, schema.names
        plausible = np.where(levels > 0, [[-np.inf], [np.inf]], plausible_ranges(values))
        for name, ends in ranges.items():
            column = schema.place_of(name, "ranges")
            if levels[column]:
                raise ConfigError(f"ranges: '{name}' is categorical. Only a numeric column has a range.")
            plausible[:, column] = [
                old if new is None else new for old, new in zip(plausible[:, column], ends, strict=True)
            ]
        inside = (values >= plausible[0]) & (values <= plausible[1])
        seen = np.array(
            [
                values.min(axis=0, where=inside, initial=np.inf),
                values.max(axis=0, where=inside, initial=-np.inf),
            ]
        )
        if not (filled := inside.any(axis=0)).all():
            raise ConfigError(
                f"ranges: no value of '{names[filled.argmin()]}' is inside its range. Check the units."
            )
        rows = sample_patients(y, None, _PROFILE_ROWS)
        sample = np.where(inside[rows], values[rows], np.nan)
        profiles = Profiles.fit(sample, y[rows], levels, seen)
        return cls(plausible, seen, usual_values(sample, levels), profiles)

    def telling_columns(self) -> Ints:
        """The columns, those first in which the classes' typical values differ most."""
        gaps = np.ptp(self.profiles.typical, axis=0) / np.maximum(self.seen[1] - self.seen[0], 1e-300)
        return np.argsort(-gaps, kind="stable")

    def doubts(
        self,
        encoded: Encoded,
        schema: Schema,
        decision: Decision,
        healthy: int | None,
        decide: Callable[[Floats], Decision],
        imputes: bool,
    ) -> dict[int, list[Notice]]:
        """Why some rows cannot be judged. If the model `imputes`, a decision may rest on a blank."""
        values, names = encoded.values, schema.names
        imputed = np.isnan(values) & imputes
        resting = {}
        if encoded.sides is not None or imputed.any():
            for row in self.profiles.overturned(encoded, imputed, decision, healthy, decide).tolist():
                open_ended = encoded.sides is not None and encoded.sides[row] != 0
                tests = [names[column] for column in np.flatnonzero(imputed[row] | open_ended)]
                kind = "blank or open-ended" if np.any(open_ended) else "blank"
                resting[row] = [Notice.of("rests-on-blanks", tests, kind=kind)]
            resting |= {row: [Notice("all-blank")] for row in np.flatnonzero(imputed.all(axis=1)).tolist()}
        found = encoded.doubts()
        outside = (values < self.plausible[0]) | (values > self.plausible[1])
        for row, column in np.argwhere(outside).tolist() if outside.any() else ():
            low, high = self.seen[:, column]
            if len(found.setdefault(row, [])) < 10:
                found[row].append(
                    Notice.of("implausible", [names[column]], value=values[row, column], low=low, high=high)
                )
        return resting | found

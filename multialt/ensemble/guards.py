"""Guards: refer the patient whom the model has no ground to judge."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from multialt.alternatives.scoring import sample_patients
from multialt.arrays import Bools, Floats, Ints, Labels
from multialt.cohort.preparation import usual_values
from multialt.cohort.ranges import plausible_ranges
from multialt.cohort.schema import Encoded, Schema
from multialt.ensemble.blanks import Profiles
from multialt.ensemble.voters import find_column
from multialt.errors import ConfigError, listed
from multialt.rules.base import Decision
from multialt.state import PlainState

Ranges = Mapping[str, tuple[float | None, float | None]]
_PROFILE_ROWS = 20_000


@dataclass(eq=False)
class Guard(PlainState, part="guard"):
    """What is plausible for each column, in the encoded form.

    Attributes
    ----------
    names : list of str
    plausible : ndarray of shape (2, n_columns)
        The lowest and highest value that may be judged.
    seen : ndarray of shape (2, n_columns)
        The range in training, typos aside.
    usual : ndarray of shape (n_columns,)
        The cohort's medians and commonest categories.
    profiles : Profiles
        What each class's blank tests might have shown.
    """

    names: list[str]
    plausible: Floats
    seen: Floats
    usual: Floats
    profiles: Profiles

    @classmethod
    def fit(cls, schema: Schema, values: Floats, y: Ints, ranges: Ranges) -> Self:
        levels, names = levels_of(schema), schema.names
        plausible = np.where(levels > 0, [[-np.inf], [np.inf]], plausible_ranges(values))
        for name, ends in ranges.items():
            column = find_column(name, names, "ranges")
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
        return cls(names, plausible, seen, usual_values(sample, levels), profiles)

    def tamed(self, values: Floats) -> Floats:
        """Pull implausible values in, so that no alternative overflows on a row that is referred anyway."""
        raised: Floats = np.maximum(values, self.plausible[0])
        return np.asarray(np.minimum(raised, self.plausible[1], out=raised))

    def doubts(self, encoded: Encoded) -> dict[int, list[str]]:
        """For each row with an unreadable, unseen or implausible value, what is wrong with it."""
        values, found = encoded.values, {row: list(reasons) for row, reasons in encoded.doubts.items()}
        outside = (values < self.plausible[0]) | (values > self.plausible[1])
        for row, column in np.argwhere(outside).tolist() if outside.any() else ():
            reasons, (low, high) = found.setdefault(row, []), self.seen[:, column]
            if len(reasons) < 10:
                reasons.append(
                    f"{self.names[column]}: {values[row, column]:.10g} is implausible "
                    f"(the usual range is {low:.10g} to {high:.10g}), so check the value and its units"
                )
        return found

    def blank_doubts(
        self,
        encoded: Encoded,
        imputed: Bools,
        decision: Decision,
        healthy: int | None,
        decide: Callable[[Floats], Decision],
    ) -> dict[int, list[str]]:
        """For each row whose `imputed` cells or open-ended results could overturn it, what to measure."""
        if encoded.sides is None and not imputed.any():
            return {}
        found = {}
        for row in self.profiles.overturned(encoded, imputed, decision, healthy, decide).tolist():
            open_ended = encoded.sides is not None and encoded.sides[row] != 0
            tests = listed((self.names[column] for column in np.flatnonzero(imputed[row] | open_ended)), 30)
            kind = "blank or open-ended" if np.any(open_ended) else "blank"
            found[row] = [f"plausible values of {kind} tests would overturn the outcome, so measure {tests}"]
        return found | {
            row: ["every measurement is blank"] for row in np.flatnonzero(imputed.all(axis=1)).tolist()
        }

    def note_limits(self, encoded: Encoded, reasons: Labels) -> None:
        """Add to each row's reason which results were read as their limit."""
        if encoded.sides is not None:
            for row in np.flatnonzero(encoded.sides.any(axis=1)):
                tests = listed(self.names[column] for column in np.flatnonzero(encoded.sides[row]))
                reasons[row] += f" Read as the limit: {tests}."


def levels_of(schema: Schema) -> Ints:
    """Each column's number of categories; 0 for a numeric one."""
    return np.array([len(column.categories or ()) for column in schema.columns])

"""Put a model's conclusions to its guard: which stand, which are withdrawn, and why."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from multialt.arrays import Bools, Floats, Ints
from multialt.notices import Notice
from multialt.rules.ballot import Questions
from multialt.rules.base import HEALTHY, NEEDS_EXAM, SICK, Decision
from multialt.schema.encoded import Encoded
from multialt.schema.schema import Schema
from multialt.trust.guard import Guard
from multialt.trust.profiles import Decide, Loose
from multialt.trust.shift import Shift

ByRow = dict[int, list[Notice]]
_MOST_NAMED = 10


class Ground(NamedTuple):
    """What holds for a whole table: its `shifts`, and the columns that the user says to `trust`."""

    shifts: Sequence[Shift] = ()
    trust: Sequence[str] = ()


class Verdict(NamedTuple):
    """The final `decision`; why the guard referred rows; and what is odd in rows that it did not refer."""

    decision: Decision
    doubts: ByRow
    remarks: ByRow


@dataclass(eq=False)
class Review:
    """Some rows before a model's guard. `decide` is the model without it.

    A model that `imputes` may rest a conclusion on a blank. A sequential one leaves blanks out by itself.
    """

    guard: Guard
    schema: Schema
    questions: Questions
    decide: Decide
    imputes: bool
    encoded: Encoded
    ground: Ground = field(default_factory=Ground)

    @cached_property
    def outside(self) -> Bools:
        """The cells that are well outside the training range."""
        low, high = self.guard.trusted
        return np.asarray((self.encoded.values < low) | (self.encoded.values > high))

    def values(self) -> Floats:
        """The values to vote on. They are as given, unless an extreme one hides that the rest say `sick`."""
        values = self.encoded.values
        if not self.outside.any():
            return values
        rows = np.flatnonzero(self.outside.any(axis=1))
        without = np.where(self.outside[rows], np.nan, values[rows])
        hidden = self.decide(without).outcomes == SICK
        if hidden.any():
            hidden[hidden] = self.decide(values[rows[hidden]]).outcomes != SICK
        if hidden.any():
            values = values.copy()
            values[rows[hidden]] = without[hidden]
        return values

    def verdict(self, decision: Decision, probabilities: Floats) -> Verdict:
        """Let stand only what the rows' trusted values support."""
        doubts: ByRow = {}
        remarks: ByRow = {}
        if len(rows := self._troubled(decision)):
            some = replace(self, encoded=self.encoded.take(rows))
            candidates = decision.candidates.copy()
            candidates[rows], *found = some._without_own(Decision(decision.outcomes[rows], candidates[rows]))
            doubts, remarks = ({int(rows[place]): each for place, each in told.items()} for told in found)
            decision = Decision(decision.outcomes, candidates, decision.votes)
        for row, notice in self._unlike(decision, probabilities).items():
            doubts.setdefault(row, [*remarks.get(row, ()), notice])
        decision = decision.referring(doubts)
        if self.ground.shifts:
            doubts |= self._resting_on_shifts(decision)
            decision = decision.referring(doubts)
        return Verdict(decision, doubts, {row: odd for row, odd in remarks.items() if row not in doubts})

    def _troubled(self, decision: Decision) -> Ints:
        """The rows that have a value of their own which is not to be trusted."""
        encoded = self.encoded
        faults = None if encoded.faults is None else encoded.unread
        troubled = self.outside.any(axis=1)
        for cells in (encoded.sides, faults, encoded.changed):
            troubled = troubled if cells is None else troubled | cells.any(axis=1)
        if self.imputes and (blank := np.isnan(encoded.values)).any():
            troubled |= (self.guard.unusual_blanks(blank) & ~decision.candidates).any(axis=1) | blank.all(
                axis=1
            )
        return np.flatnonzero(troubled)

    def _oddities(self) -> tuple[ByRow, set[int]]:
        """What is odd in each row, and the rows in which that is unreadable, unseen or implausible."""
        found = self.encoded.doubts()
        if self.encoded.changed is not None:
            for row, place in np.argwhere(self.encoded.changed).tolist():
                constant = self.schema.constants[place]
                if constant.name not in self.ground.trust:
                    notice = Notice.of("no-longer-constant", [constant.name], known=constant.categories)
                    found.setdefault(row, []).append(notice)
        mistaken = set(found)
        told: dict[tuple[int, float], Notice] = {}
        for row, place in np.argwhere(self.outside).tolist() if self.outside.any() else ():
            value = float(self.encoded.values[row, place])
            is_plausible = self.guard.plausible[0, place] <= value <= self.guard.plausible[1, place]
            if not is_plausible:
                mistaken.add(row)
            if len(found.setdefault(row, [])) < _MOST_NAMED:
                if (place, value) not in told:
                    low, high = self.guard.shown_range(place)
                    code = "outside" if is_plausible else "implausible"
                    told[place, value] = Notice.of(
                        code, [self.schema.columns[place].name], value=value, low=low, high=high
                    )
                found[row].append(told[place, value])
        return found, mistaken

    def _without_own(self, decision: Decision) -> tuple[Bools, ByRow, ByRow]:
        """Try the rows without their untrusted values. Return the candidates, doubts and remarks."""
        outcomes = decision.outcomes
        remarks, mistaken = self._oddities()
        if self.imputes:  # a sequential model goes on to its next exam
            mistaken |= {row for row in remarks if outcomes[row] == NEEDS_EXAM}
        doubts = {row: remarks[row] for row in mistaken if outcomes[row] != SICK}
        loose = self._loose(decision, moved=[])
        loose.contested[list(doubts)] = False
        revived = self._revived(decision, loose)
        overturned = revived.any(axis=1) & (outcomes != NEEDS_EXAM)
        if self.questions.healthy is not None:  # between diseases only the diagnosis is withdrawn
            overturned &= (outcomes == HEALTHY) | revived[:, self.questions.healthy]
        limits = np.zeros_like(loose.cells) if loose.sides is None else loose.sides != 0
        names = self.schema.names

        @cache
        def resting(kind: str, *places: int) -> Notice:
            return Notice.of("rests-on", [names[place] for place in places], kind=kind)

        for row in np.flatnonzero(overturned).tolist():
            kind = "such" if row in remarks else "blank or open-ended" if limits[row].any() else "blank"
            places = np.flatnonzero(loose.cells[row] | limits[row]).tolist()
            doubts[row] = [*remarks.get(row, ()), resting(kind, *places)]
        if self.imputes:
            doubts |= {
                row: [Notice("all-blank")] for row in np.flatnonzero(self.encoded.blank.all(axis=1)).tolist()
            }
        return decision.candidates | revived, doubts, remarks

    def _resting_on_shifts(self, decision: Decision) -> ByRow:
        """The rows with a conclusion that rests on a column which has shifted in this table."""
        shifts = self.ground.shifts
        places = [shift.column for shift in shifts]
        affected = np.isnan(self.encoded.values[:, places]) == [shift.blanks for shift in shifts]
        loose = self._loose(decision, moved=[shift.column for shift in shifts if not shift.blanks])
        contested = ~decision.candidates & affected.any(axis=1, keepdims=True)
        revived = self._revived(decision, loose._replace(contested=contested))
        return {
            row: [shift.notice for shift, its in zip(shifts, affected[row], strict=True) if its][:_MOST_NAMED]
            for row in np.flatnonzero(revived.any(axis=1)).tolist()
        }

    def _loose(self, decision: Decision, moved: list[int]) -> Loose:
        """Blanks that were as common in training contest nothing: the cut-offs were set with them."""
        sides = self.encoded.sides
        wrong = self.outside | self.encoded.unread
        odd = np.asarray(wrong.any(axis=1))
        contested = odd if sides is None else odd | sides.any(axis=1)
        blank = np.isnan(self.encoded.values)
        cells = wrong.copy()
        cells[:, moved] |= ~blank[:, moved]
        if not self.imputes:
            return Loose(cells, odd, sides, ~decision.candidates & contested[:, None])
        unusual = self.guard.unusual_blanks(blank)
        return Loose(cells | blank, odd, sides, ~decision.candidates & (contested[:, None] | unusual))

    def _revived(self, decision: Decision, loose: Loose) -> Bools:
        profiles = self.guard.profiles
        return profiles.revived(self.encoded.values, loose, decision.outcomes, self.guard.seen, self.decide)

    def _unlike(self, decision: Decision, probabilities: Floats) -> dict[int, Notice]:
        """The rows that are cleared, or given a class in a differential diagnosis, and are not like it."""
        healthy = self.questions.healthy
        concluded = decision.outcomes == (SICK if healthy is None else HEALTHY)
        found: dict[int, Notice] = {}
        if not concluded.any():
            return found
        if healthy is not None:
            for row in np.flatnonzero(concluded & (probabilities[:, healthy] < 0.5)).tolist():
                found[row] = Notice("likelier-sick")
        for likeness in self.guard.likenesses:
            rows = np.flatnonzero(concluded & decision.candidates[:, likeness.label])
            whom = "the healthy" if healthy is not None else self.questions.classes[likeness.label]
            for place, columns in likeness.strangers(self._at_worst(rows)).items() if len(rows) else ():
                names = [self.schema.columns[column].name for column in columns]
                found[int(rows[place])] = Notice.of("unlike", names, whom=whom)
        return found

    def _at_worst(self, rows: Ints) -> Floats:
        """The rows' values, with each limit moved to what a disease may well show beyond it."""
        values = self.encoded.values[rows]
        if self.encoded.sides is None or self.questions.healthy is None:
            return values
        marked = self.guard.profiles.marked[self.questions.diseases]
        sides = self.encoded.sides[rows]
        furthest = np.where(sides > 0, marked.max(axis=0), marked.min(axis=0))
        return np.where((furthest - values) * sides > 0, furthest, values)

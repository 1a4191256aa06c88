"""Put a model's conclusions to its guard: which stand, which are withdrawn, and why."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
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
        as_given, by_the_rest = np.split(self.decide(np.vstack([values[rows], without])).outcomes == SICK, 2)
        hidden = by_the_rest & ~as_given
        if hidden.any():
            values = values.copy()
            values[rows[hidden]] = without[hidden]
        return values

    def verdict(self, decision: Decision, probabilities: Floats) -> Verdict:
        """Let stand only what the rows' trusted values support."""
        remarks, mistaken = self._oddities()
        if self.imputes:  # a sequential model goes on to its next exam
            mistaken |= {row for row in remarks if decision.outcomes[row] == NEEDS_EXAM}
        doubts = {row: remarks[row] for row in mistaken if decision.outcomes[row] != SICK}
        blank = np.isnan(self.encoded.values)
        if remarks or self.encoded.sides is not None or (self.imputes and blank.any()):
            decision = self._tried(decision, blank, remarks, doubts)
        for row, notice in self._unlike(decision, probabilities).items():
            doubts.setdefault(row, [*remarks.get(row, ()), notice])
        decision = decision.referring(doubts)
        if self.ground.shifts:
            doubts |= self._resting_on_shifts(decision, blank)
            decision = decision.referring(doubts)
        return Verdict(decision, doubts, {row: odd for row, odd in remarks.items() if row not in doubts})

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
        ranges = {}
        for row, place in np.argwhere(self.outside).tolist() if self.outside.any() else ():
            value = float(self.encoded.values[row, place])
            is_plausible = self.guard.plausible[0, place] <= value <= self.guard.plausible[1, place]
            if not is_plausible:
                mistaken.add(row)
            if len(found.setdefault(row, [])) < _MOST_NAMED:
                if place not in ranges:
                    ranges[place] = self.guard.shown_range(place)
                facts = {"value": value, "low": ranges[place][0], "high": ranges[place][1]}
                code = "outside" if is_plausible else "implausible"
                found[row].append(Notice(code, [self.schema.columns[place].name], values=facts))
        return found, mistaken

    def _tried(self, decision: Decision, blank: Bools, remarks: ByRow, doubts: ByRow) -> Decision:
        """Bring back each class that was ruled out on a row's own loose cells, adding to `doubts`."""
        loose = self._loose(decision, blank, np.zeros(blank.shape[1], dtype=bool))
        loose.contested[list(doubts)] = False
        revived = self._revived(decision, loose)
        healthy = self.questions.healthy
        # Between diseases the outcome stays `sick`, and only the diagnosis is withdrawn.
        stays_sick = False if healthy is None else (decision.outcomes == SICK) & ~revived[:, healthy]
        for row in np.flatnonzero(
            revived.any(axis=1) & (decision.outcomes != NEEDS_EXAM) & ~np.array(stays_sick)
        ).tolist():
            open_ended = loose.sides is not None and loose.sides[row] != 0
            tests = [
                self.schema.columns[place].name for place in np.flatnonzero(loose.cells[row] | open_ended)
            ]
            kind = "such" if row in remarks else "blank or open-ended" if np.any(open_ended) else "blank"
            doubts[row] = [*remarks.get(row, ()), Notice.of("rests-on", tests, kind=kind)]
        if self.imputes:
            for row in np.flatnonzero(self.encoded.blank.all(axis=1)).tolist():
                doubts[row] = [Notice("all-blank")]
        return Decision(decision.outcomes, decision.candidates | revived, decision.votes)

    def _resting_on_shifts(self, decision: Decision, blank: Bools) -> ByRow:
        """The rows with a conclusion that rests on a column which has shifted in this table."""
        shifts = self.ground.shifts
        places = [shift.column for shift in shifts]
        affected = blank[:, places] == [shift.blanks for shift in shifts]
        moved = np.isin(np.arange(blank.shape[1]), [shift.column for shift in shifts if not shift.blanks])
        loose = self._loose(decision, blank, moved)
        contested = ~decision.candidates & affected.any(axis=1, keepdims=True)
        revived = self._revived(decision, loose._replace(contested=contested))
        return {
            row: [shift.notice for shift, its in zip(shifts, affected[row], strict=True) if its][:_MOST_NAMED]
            for row in np.flatnonzero(revived.any(axis=1)).tolist()
        }

    def _loose(self, decision: Decision, blank: Bools, moved: Bools) -> Loose:
        """Blanks that were as common in training contest nothing: the cut-offs were set with them."""
        sides = self.encoded.sides
        wrong = self.outside | self.encoded.unread
        odd = np.asarray(wrong.any(axis=1))
        contested = odd if sides is None else odd | sides.any(axis=1)
        cells = wrong | (moved & ~blank)
        if not self.imputes:
            return Loose(cells, odd, sides, ~decision.candidates & contested[:, None])
        contested = contested | (blank.sum(axis=1) > self.guard.most_blanks)
        unusual = blank.astype(np.float32) @ ~self.guard.usually_blank.T > 0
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

"""A panel's alternatives with their preparations: encoded rows in, class scores out."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from multialt.alternatives.scoring import keeps_rows
from multialt.arrays import Floats, Ints, Labels, row_blocks
from multialt.ensemble.voters import Voter
from multialt.parallel import in_threads
from multialt.schema.preparation import Preparation

Progress = Callable[[int, int], None]
_THREADED_ROWS = 400  # below these, threads cost more than they save
_THREADED_CELLS = 20_000
_BLOCK_CELLS = 1 << 20
_LEAST_WIDTH = 400  # kernels widen a row, however few columns it has


@dataclass(eq=False)
class Scorers:
    """The alternatives of a panel. They learn once; everything after them can be set again.

    Attributes
    ----------
    classes : ndarray
        The labels that the alternatives learn.
    ranges : ndarray of shape (2, n_columns)
        Values are pulled in to these, so that no alternative overflows on a row that the guard will refer.
    """

    classes: Labels
    voters: list[Voter]
    preparations: list[Preparation]
    ranges: Floats

    def fit(
        self, values: Floats, levels: Ints, y: Ints, groups: Ints | None, progress: Progress | None
    ) -> Floats:
        """Learn, and return the rows' held-out scores, shape (n_rows, n_alternatives, n_classes)."""
        values = self.tamed(values)
        prepared = [preparation.fit(values, levels).transform(values) for preparation in self.preparations]
        labels = self.classes[y]
        scores = np.empty((len(y), len(self.voters), len(self.classes)))

        def fit(voter: Voter) -> Floats:
            return voter.fit(prepared[voter.preparation], labels, groups, self.classes)

        for index, held_out in enumerate(
            in_threads(
                fit, self.voters, worthwhile=values.size >= _THREADED_CELLS or len(y) >= _THREADED_ROWS
            )
        ):
            scores[:, index] = held_out
            if progress is not None:
                progress(index + 1, len(self.voters))
        return scores

    def poll(self, values: Floats, with_choices: bool) -> tuple[Floats, Ints | None]:
        """Score rows, imputing their blanks. `with_choices` also asks each alternative's own `predict`."""
        blocks = row_blocks(len(values), max(values.shape[1], _LEAST_WIDTH), _BLOCK_CELLS)
        if len(blocks) == 1:
            scores, choices = self._poll(values, with_choices)
        else:
            polled = in_threads(lambda rows: self._poll(values[rows], with_choices), blocks)
            scores, choices = map(np.concatenate, zip(*polled, strict=True))
        return scores, choices if with_choices else None

    def row_keepers(self) -> list[str]:
        return [voter.name for voter in self.voters if keeps_rows(voter.estimator)]

    def tamed(self, values: Floats) -> Floats:
        raised: Floats = np.maximum(values, self.ranges[0])
        return np.asarray(np.minimum(raised, self.ranges[1], out=raised))

    def _poll(self, values: Floats, with_choices: bool) -> tuple[Floats, Ints]:
        values = self.tamed(values)
        prepared = [preparation.transform(values) for preparation in self.preparations]
        scores = np.empty((len(values), len(self.voters), len(self.classes)))
        choices = np.empty((len(values), len(self.voters) if with_choices else 0), dtype=np.intp)
        for index, voter in enumerate(self.voters if len(values) else ()):
            scores[:, index] = voter.scores(prepared[voter.preparation])
            if with_choices:
                choices[:, index] = voter.choices(prepared[voter.preparation], self.classes)
        return scores, choices

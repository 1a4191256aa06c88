"""From a cohort's encoded columns to the numbers that an alternative learns from."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from multialt.arrays import Floats, Ints, column_spread, fixed_generator, row_blocks
from multialt.numerics.outliers import inner_bounds
from multialt.numerics.quantiles import blurred_quantiles

Scale = Literal["power", "standard", "none"]
_SAMPLE_ROWS = 20_000  # medians and spreads are as good as exact by then
_POWER_ROWS = 1_000
_POWERS = np.linspace(-3.0, 3.0, 13) + 1e-3  # off 0 and 2, where the formula turns into a logarithm
_CLIP = 5.0
_WILD = 3.0  # spans of a column's bulk beyond it
_FEWEST_FOR_BOUNDS = 15
_LARGEST = 1e9  # in standard deviations, so that no power overflows


@dataclass(eq=False)
class Preparation:
    """Impute, one-hot code, standardise, Yeo-Johnson, standardise and clip. It never sees a label.

    Parameters
    ----------
    columns : list of int
        The columns to use.
    scale : "power", "standard" or "none"
        All the steps; only the first standardising; or neither.
    one_hot : bool
        If False, a category stays its index.
    """

    columns: list[int]
    scale: Scale = "power"
    one_hot: bool = True

    def fit(self, values: Floats, levels: Ints) -> Self:
        """Learn from `values`, which hold NaN for a blank. `levels` counts categories, 0 for a number."""
        sample = _spread_out(values, _SAMPLE_ROWS)
        columns = np.array(self.columns)
        expanded = (levels[columns] > 0) & self.one_hot
        self.numeric_ = columns[~expanded]
        # Two categories need one indicator. Of more, each gets its own, so that none is the reference.
        pairs = [(c, k) for c in columns[expanded] for k in range(levels[c]) if levels[c] != 2 or k == 1]
        self.indicated_, self.levels_ = np.array(pairs, dtype=np.intp).reshape(-1, 2).T.copy()
        usual = usual_values(sample, levels)
        self.fills_ = np.concatenate([usual[self.numeric_], usual[self.indicated_]])

        coded, count = self._coded(sample), len(self.numeric_)
        if self.scale == "power":
            _draw_in(coded[:, :count])
        width = coded.shape[1]
        self.centre_, self.spread_, self.powers_ = np.zeros(width), np.ones(width), np.ones(count)
        self.shift_, self.stretch_ = np.zeros(count), np.ones(count)
        if self.scale != "none":
            self.centre_, self.spread_ = coded.mean(axis=0), column_spread(coded)
        if self.scale == "power":
            self.spread_[count:] = np.maximum(self.spread_[count:], 0.5)  # a rare category is no outlier
            standard = (coded[:, :count] - self.centre_[:count]) / self.spread_[:count]
            self.powers_ = likeliest_powers(_spread_out(standard, _POWER_ROWS))
            powered = yeo_johnson(standard, self.powers_)
            self.shift_, self.stretch_ = powered.mean(axis=0), column_spread(powered)
        return self

    def transform(self, values: Floats) -> Floats:
        """Prepare rows. Each row's result depends on that row alone."""
        prepared, count = np.empty((len(values), len(self.fills_))), len(self.numeric_)
        for rows in row_blocks(*prepared.shape, 1 << 15):
            block = self._coded(values[rows])
            block -= self.centre_
            block /= self.spread_
            if self.scale == "power":
                powered = yeo_johnson(block[:, :count], self.powers_)
                powered -= self.shift_
                powered /= self.stretch_
                powered.clip(-_CLIP, _CLIP, out=block[:, :count])
            prepared[rows] = block
        return prepared

    def _coded(self, values: Floats) -> Floats:
        count = len(self.numeric_)
        if np.array_equal(self.numeric_, np.arange(values.shape[1])):
            coded: Floats = values.copy()
        else:
            coded = values.take(np.concatenate([self.numeric_, self.indicated_]), axis=1)
        if (blank := np.isnan(coded)).any():
            np.copyto(coded, self.fills_, where=blank)
        coded[:, count:] = coded[:, count:] == self.levels_
        return coded


def _draw_in(numbers: Floats) -> None:
    """Clip wild values in place. They would flatten the rest, and could be read off the mean."""
    if len(numbers) >= _FEWEST_FOR_BOUNDS:
        low, high = inner_bounds(numbers)
        reach = np.where(high > low, _WILD * (high - low), np.inf)
        numbers.clip(low - reach, high + reach, out=numbers)


def usual_values(values: Floats, levels: Ints) -> Floats:
    """Each column's median, or its commonest category; 0 for a column of blanks."""
    usual: Floats = np.nan_to_num(blurred_quantiles(values, np.array([0.5]))[0])
    for column in np.flatnonzero(levels):
        known = values[:, column][~np.isnan(values[:, column])]
        usual[column] = np.bincount(known.astype(np.intp), minlength=1).argmax()
    return usual


def column_quantiles(values: Floats, shares: Floats) -> Floats:
    """Quantiles that skip blanks, shape (len(shares), n_columns). `nanquantile` loops over the columns."""
    ordered = np.sort(values, axis=0)
    places = shares[:, None] * np.maximum((~np.isnan(values)).sum(axis=0) - 1, 0)
    below, above = (np.take_along_axis(ordered, f(places).astype(np.intp), 0) for f in (np.floor, np.ceil))
    return np.asarray(below + (above - below) * (places % 1))


def yeo_johnson(values: Floats, powers: Floats) -> Floats:
    """sign(x) · ((1 + |x|)^e − 1) / e, where e is the column's power for x ≥ 0 and 2 less it otherwise."""
    exponents = np.copysign(1.0, values)
    exponents *= powers - 1.0
    exponents += 1.0
    powered = np.abs(values)
    np.minimum(powered, _LARGEST, out=powered)
    powered += 1.0
    np.log(powered, out=powered)
    powered *= exponents
    np.exp(powered, out=powered)
    powered -= 1.0
    powered /= exponents
    return np.asarray(np.copysign(powered, values, out=powered))


def likeliest_powers(standard: Floats) -> Floats:
    """Maximise the normal likelihood on a grid, for all columns at once, and refine by a parabola."""
    powers = np.ones(standard.shape[1])
    for columns in row_blocks(len(powers), len(standard), 1 << 15):
        block = standard[:, columns]
        jacobian = np.copysign(np.log1p(np.abs(block)), block).mean(axis=0)
        fits = np.array(
            [(p - 1) * jacobian - 0.5 * np.log(yeo_johnson(block, p).var(axis=0) + 1e-300) for p in _POWERS]
        )
        best = fits.argmax(axis=0).clip(1, len(_POWERS) - 2)
        left, middle, right = (fits[best + step, np.arange(len(best))] for step in (-1, 0, 1))
        offset = 0.5 * (left - right) / np.minimum(left - 2 * middle + right, -1e-12)
        powers[columns] = _POWERS[best] + offset.clip(-1, 1) * (_POWERS[1] - _POWERS[0])
    return np.where(np.abs(np.abs(powers - 1) - 1) < 1e-6, powers + 2e-6, powers)


def _spread_out(rows: Floats, most: int) -> Floats:
    return rows if len(rows) <= most else rows[fixed_generator().choice(len(rows), most, replace=False)]

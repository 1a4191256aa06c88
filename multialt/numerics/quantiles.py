"""Quantiles that may be shared, since each is the mean of several neighbouring values and so nobody's own."""

import numpy as np

from multialt.arrays import Floats

FEWEST_SHARED = 5  # no figure that a model keeps rests on fewer patients


def blurred_quantiles(values: Floats, shares: Floats) -> Floats:
    """Shape (len(shares), n_columns). Blanks are skipped, and a column of blanks gets NaN."""
    ordered = np.sort(values.T, axis=1)
    last = np.maximum((~np.isnan(ordered)).sum(axis=1) - 1, 0)
    reach = FEWEST_SHARED // 2
    centres = np.rint(shares[:, None] * last).astype(np.intp)
    first = np.maximum(np.minimum(centres - reach, last - 2 * reach), 0)
    places = np.minimum(first + np.arange(FEWEST_SHARED)[:, None, None], last)
    neighbours = ordered[np.arange(len(ordered)), places]
    return np.asarray(neighbours[0] + (neighbours - neighbours[0]).mean(axis=0))  # exact where they tie

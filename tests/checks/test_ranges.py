import numpy as np
import pytest

from multialt.checks.ranges import find_ranges, suspect_cells

RNG = np.random.default_rng(0)


def ranges_of(values):
    values = np.array(values, dtype=float).reshape(len(values), -1)
    return find_ranges(values, np.arange(len(values)) % 2, 1.0)


def suspects(column):
    values = np.array(column, dtype=float)[:, None]
    return "".join(map(str, suspect_cells(values, ranges_of(values), ["x"], [0], np.arange(len(values)))))


def test_typos_are_listed_and_do_not_widen_the_range():
    potassium = np.append(RNG.normal(4.3, 0.6, 300).round(1), [39, 47])
    assert potassium[:300].max() <= ranges_of(potassium).ends[1, 0] < 7
    assert "x 39 (row 300), x 47 (row 301)" in suspects(potassium)


@pytest.mark.parametrize(("code", "copies"), [(-999, 200), (999, 15), (9999, 200), (-99, 100)])
def test_a_code_for_not_done_is_listed_and_does_not_widen_the_range(code, copies):
    glucose = np.random.default_rng(1).uniform(60, 200, 460).round()
    coded = np.append(glucose, np.full(copies, code))
    np.testing.assert_array_equal(ranges_of(coded).ends, ranges_of(glucose).ends)
    assert f"x {code} (row 460)" in suspects(coded)


@pytest.mark.parametrize(
    "column",
    [
        RNG.lognormal(0, 1, 500),
        RNG.poisson(0.01, 500),
        [-1, 0, 1] * 50,
        [0] * 100 + list(range(50, 100)),
        [0] * 5 + [10, 20] * 50,
        [-3, -1, 4, 9] * 30,
        list(range(70, 100)) * 3,
        [0] * 13 + list(np.linspace(0.002, 0.05, 440)),
    ],
)
def test_long_tails_and_true_zeros_are_no_typos(column):
    assert not suspects(column)


def test_a_small_class_far_from_the_rest_is_no_typo():
    y = (np.arange(500) < 15).astype(int)
    marker = RNG.normal(size=500) + 40 * y
    assert find_ranges(marker[:, None], y, 1.0).ends[1, 0] >= marker.max()


def test_an_end_is_nobodys_value_unless_many_share_it():
    values = np.column_stack([RNG.lognormal(size=200), RNG.integers(0, 2, 200)])
    (low, flag_low), (high, flag_high) = ranges_of(values).ends
    assert 0 < low < values[:, 0].min()
    assert values[:, 0].max() < high
    assert (flag_low, flag_high) == (0, 1)


def test_a_wide_table_has_a_margin_that_its_next_patients_keep():
    values = RNG.lognormal(0, 0.5, (260, 5000))
    (low, high), margin = ranges_of(values[:60])
    reach = margin * (high - low)
    assert ((values[60:] < low - reach) | (values[60:] > high + reach)).any(axis=1).mean() < 0.15
    assert ranges_of(RNG.normal(size=(300, 10))).margin == 0.2

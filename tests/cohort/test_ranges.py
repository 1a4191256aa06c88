import numpy as np
import pytest

from multialt.checks.ranges import plausible_ranges, suspect_cells

RNG = np.random.default_rng(0)


def test_typos_are_listed_and_do_not_widen_the_range():
    potassium = np.append(RNG.normal(4.3, 0.6, 300).round(1), [39, 47])[:, None]
    assert 6.5 < plausible_ranges(potassium)[1, 0] < 12
    assert "potassium 39 (row 302), potassium 47 (row 303)" in str(
        suspect_cells(potassium, ["potassium"], range(2, 304))[0]
    )


@pytest.mark.parametrize("factor", [1 / 18, 10])
def test_wrong_units_fall_outside(factor):
    low, high = plausible_ranges(RNG.uniform(45, 200, (300, 1)).round())[:, 0]
    assert not low <= 110 * factor <= high


@pytest.mark.parametrize(
    "column",
    [
        RNG.lognormal(0, 1, 2000),
        RNG.normal(0, 1, 2000),
        RNG.choice([0, 1, 2, 3], 2000, p=[0.01, 0.3, 0.4, 0.29]),
        RNG.poisson(0.01, 2000),
    ],
)
def test_ordinary_tails_are_plausible(column):
    low, high = plausible_ranges(column[:500, None].astype(float))[:, 0]
    assert ((column < low) | (column > high)).mean() < 0.003


def test_a_wide_table_does_not_doubt_every_patient():
    values = RNG.lognormal(0, 0.5, (160, 5000))
    low, high = plausible_ranges(values[:60])
    assert ((values[60:] < low) | (values[60:] > high)).any(axis=1).mean() < 0.05


@pytest.mark.parametrize(
    ("code", "copies"), [(0, 15), (0, 60), (-1, 15), (-999, 200), (999, 15), (9999, 200)]
)
def test_a_code_for_not_done_is_listed_and_does_not_widen_the_range(code, copies):
    glucose = np.random.default_rng(1).uniform(60, 200, (460, 1)).round()
    coded = np.vstack([glucose, np.full((copies, 1), code)])
    np.testing.assert_array_equal(plausible_ranges(coded), plausible_ranges(glucose))
    assert f"glucose {code} (row 460)" in str(suspect_cells(coded, ["glucose"], range(len(coded)))[0])


@pytest.mark.parametrize("codes", [[], [-1], [-1] * 30, [-9] * 30, [99] * 30, [-99, -9, 99] * 10])
def test_a_count_is_never_negative_or_99(codes):
    low, high = plausible_ranges(np.array([0, 1, 2, 3] * 50 + codes, dtype=float)[:, None])[:, 0]
    assert (low, high) == (0, 6)


@pytest.mark.parametrize(
    "column",
    [
        [-1, 0, 1] * 50,
        [-1, 1] * 50,
        [-1, 0, 1, 2] * 50,
        [0] * 100 + list(range(50, 100)),
        [0] * 5 + [10, 20] * 50,
        [-3, -1, 4, 9] * 30,
        [0] * 30 + list(np.linspace(0.0008, 0.012, 200)),
    ],
)
def test_an_end_value_that_is_a_finding_is_no_code(column):
    assert not suspect_cells(np.array(column, dtype=float)[:, None], ["x"], range(len(column)))

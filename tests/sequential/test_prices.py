import numpy as np
import pandas as pd
import pytest

from multialt.errors import ConfigError
from multialt.model.prices import Prices

NAMES = ["age", "chol", "fbs", "scan"]
CLEAN = "feature,cost,group,shared_cost\nage,0,,\nchol,7.27,blood,2.10\nfbs,5.20,blood,2.10\nscan,100,,\n"


def read(folder, text, encoding="utf-8"):
    (folder / "costs.csv").write_text(text, encoding=encoding)
    return Prices.read(folder / "costs.csv", NAMES)


def test_a_shared_cost_is_paid_once(tmp_path):
    prices, held = read(tmp_path, CLEAN), np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, 1, 1, 0]], dtype=bool)
    assert prices.spent(held) == pytest.approx([0, 5.20, 7.27 + 5.20 - 2.10])
    assert prices.next(held)[:2, 1] == pytest.approx([7.27, 7.27 - 2.10])
    assert prices.full == pytest.approx(110.37)


def test_prices_may_be_a_dict():
    assert Prices.read({"fbs": 5, "age": 0.5}, ["age", "fbs"]).cost.tolist() == [0.5, 5]


def test_a_file_as_a_spreadsheet_saves_it_and_a_dataframe_read_the_same(tmp_path):
    clean = read(tmp_path, CLEAN).table()
    saved = "Feature;Cost;Group;Shared cost;Note\nSCAN;100;;;\nfbs;5,20;blood;;\nchol ;7,27;blood;2,10;x\n"
    pd.testing.assert_frame_equal(read(tmp_path, saved + "age;0;;;\nunused;3;;;\n", "utf-16").table(), clean)
    pd.testing.assert_frame_equal(Prices.read(clean, NAMES).table(), clean)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("scan,100,,\n", "", "no price for 'scan'"),
        ("scan,100", "scan,", "no price for 'scan'"),
        ("scan,100", "scan,-1", "'scan'.*0 or more"),
        ("scan,100", "scan,dear", "scan|dear"),
        ("scan,100,,\n", "scan,100,,\nscan,90,,\n", "two prices for 'scan'"),
        ("scan,100,,", "scan,100,,5", "'scan' has a shared_cost but no group"),
        ("5.20,blood,2.10", "5.20,blood,3", "several shared costs"),
        ("5.20,blood", "1,blood", "'fbs' costs 1, less than"),
        ("shared_cost", "shared_costs", "shared_cost"),
        ("feature,cost", "feature,price", "columns feature and cost"),
    ],
)
def test_mistakes_are_named(tmp_path, old, new, message):
    with pytest.raises(ConfigError, match=message):
        read(tmp_path, CLEAN.replace(old, new))

import itertools

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.datasets import load_iris

from multialt.alternatives.odds_ratios import logistic_inference
from multialt.errors import CohortError

X, Y = (part[:100] for part in load_iris(return_X_y=True))


def test_the_lectures_output():
    result = logistic_inference(X[:, :1], Y, ["sepal"])
    (term,), test = result.terms, result.hosmer_lemeshow
    assert (result.problem, result.separation, term.name) == (None, None, "sepal")
    assert [result.intercept.coefficient, result.intercept.standard_error] == pytest.approx(
        [-27.831451, 5.433615]
    )
    assert [term.coefficient, term.standard_error] == pytest.approx([5.140336, 1.006564])
    assert [term.odds_ratio, term.low, term.high] == pytest.approx([170.773, 23.748, 1228.03], rel=5e-5)
    assert term.p_value == pytest.approx(3.28e-7, rel=0.01)
    assert [result.deviance, result.null_deviance] == pytest.approx([64.211270, 138.629436])
    assert [result.cox_snell, result.nagelkerke] == pytest.approx([0.524877, 0.699836], abs=1e-6)
    assert [test.statistic, test.degrees_of_freedom, test.p_value] == pytest.approx(
        [6.8319, 8, 0.5549], abs=1e-4
    )
    assert test.group_sizes == (11, 10, 10, 9, 11, 12, 11, 10, 10, 6)


@pytest.mark.parametrize("columns", [(2,), (3,), *itertools.combinations(range(4), 2)])
def test_complete_separation_is_reported(columns):
    result = logistic_inference(X[:, columns], Y, [str(column) for column in columns])
    assert (result.separation, result.terms, result.cox_snell) == ("complete", (), None)
    assert result.separating == (tuple(str(column) for column in columns if column > 1) or ("0", "1"))


def test_a_category_seen_in_one_class_only_is_named():
    result = logistic_inference(np.column_stack([X[:, 0], np.arange(100) > 96]), Y, ["sepal", "rare"])
    assert (result.separation, result.separating) == ("quasi-complete", ("rare",))
    assert "no finite odds ratios" in result.problem


def test_an_extreme_patient_is_not_taken_for_separation():
    result = logistic_inference([*X[:, :1], [60.0]], [*Y, 1], ["sepal"])
    assert result.terms[0].coefficient == pytest.approx(5.140336)


def test_constant_and_collinear_columns_are_dropped_by_name_in_any_units():
    columns = np.column_stack([np.full(100, 0.1), X[:, 0] * 1e9, (X[:, 0] / 2.54).round(4)])
    result = logistic_inference(columns, Y, ["constant", "tiny units", "inches"])
    assert result.dropped == ("constant", "inches")
    assert result.terms[0].coefficient * 1e9 == pytest.approx(5.140336)


def test_a_two_by_two_table_gives_the_cross_product_ratio():
    exposed, sick = (np.repeat(values, [20, 10, 15, 30]) for values in ([1, 1, 0, 0], [1, 0, 1, 0]))
    result = logistic_inference(exposed[:, None], sick, ["exposed"])
    assert result.terms[0].odds_ratio == pytest.approx(4)
    assert result.terms[0].standard_error == pytest.approx(np.sqrt(1 / 20 + 1 / 10 + 1 / 15 + 1 / 30))
    assert result.hosmer_lemeshow is None


def test_repeated_visits_do_not_narrow_the_intervals():
    visits = np.repeat(np.arange(100), 9)
    result = logistic_inference(X[visits, :1], Y[visits], ["sepal"], groups=visits)
    assert result.terms[0].standard_error == pytest.approx(1.006564, rel=0.2)


def test_clustered_errors_agree_with_statsmodels():
    patients = np.arange(100) % 30
    peer = sm.Logit(Y, sm.add_constant(X[:, :1])).fit(
        disp=0, cov_type="cluster", cov_kwds={"groups": patients}
    )
    result = logistic_inference(X[:, :1], Y, ["sepal"], groups=patients)
    assert [result.intercept.standard_error, result.terms[0].standard_error] == pytest.approx(peer.bse)


def test_more_columns_than_rows_separate():
    rows = np.random.default_rng(0).normal(size=(20, 200))
    result = logistic_inference(rows, np.arange(20) % 2, [f"x{i}" for i in range(200)])
    assert (result.separation, len(result.dropped)) == ("complete", 181)


def test_labels_must_be_0_and_1():
    with pytest.raises(CohortError, match="labels 0 and 1"):
        logistic_inference(X[:, :1], Y + 1, ["sepal"])

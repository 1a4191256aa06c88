"""The report: what it says, what it never holds, and how it shows in a browser."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest

from multialt.report import wording
from multialt.report.result import FIGURES
from tests.evaluation.cohorts import evaluated, made_up

USUAL_FIGURES = [name for name in FIGURES if not name.startswith(("sequential", "by-site"))]
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def table():
    table = made_up({"well": 90, "=1+1": 70}, gap=3).rename(
        columns={"x0": "$x^$", "x1": MARKUP, "x2": "血糖"}
    )
    table.loc[5, "x3"] = 98765.4321
    return table.assign(patient=[f"PATIENT-{row}" for row in range(160)], ward=["<b>", "_a & b"] * 80)


@pytest.fixture(scope="module")
def written(table, tmp_path_factory):
    nested = ["lda", {"name": "<i>block", "alternatives": ["bayes", "logistic"]}, "min-distance"]
    folder = tmp_path_factory.mktemp("report")
    return evaluated(table, alternatives=nested, id="patient", folds=3, out=folder), folder


def test_it_opens_offline_with_no_error_and_fits_a_phone(written, page):
    result, folder = written
    url = (folder / "report.html").as_uri()
    page.goto(url)
    assert page.locator(".answer").inner_text() == " ".join(wording.answer(result.summary))
    counts = page.locator("#answer table").first.locator("tbody tr td:nth-child(2)").all_inner_texts()
    assert counts == [
        str(result.summary["table"]["sick"][each]) for each in ("sick", "needs-exam", "healthy")
    ]
    assert page.locator("figure svg").count() == len(USUAL_FIGURES)
    assert page.locator("img, script").count() == 0
    assert page.locator("#cohort table").get_by_text(MARKUP).count() == 1
    assert page.locator("#importance svg").get_by_text("$x^$").count() == 1
    for width in (1200, 360):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate("[...document.querySelectorAll('nav a')].every(a => document.querySelector(a.hash))")
    assert (page.errors, page.urls) == ([], [url])


def test_it_holds_no_patients_id_or_value(written, table):
    result, folder = written
    text = (folder / "report.html").read_text()
    assert "98765" not in str(result.summary["warnings"])
    assert "Some cells of x3 are far from the rest" in text
    assert "98765" not in re.sub(r"<svg.*?</svg>", "", text, flags=re.DOTALL)
    assert "PATIENT-" not in text + (folder / "summary.json").read_text()
    assert text.count("not an approved medical device") == 1


def test_figures_are_whole_svg_files_with_text_as_text(written):
    files = sorted((written[1] / "figures").iterdir())
    assert [file.stem for file in files] == sorted(USUAL_FIGURES)
    texts = {text.text for file in files for text in ElementTree.parse(file).iterfind(".//{*}text")}
    assert {"Sensitivity", "血糖", "=1+1", MARKUP} <= texts


def test_the_methods_follow_the_configuration(written, table, tmp_path):
    text = (written[1] / "report.html").read_text()
    assert "stratified 3-fold" in text
    assert "the block &lt;i&gt;block of" in text
    assert "Odds ratios" in text
    other = evaluated(table, max_missed=0.1, confidence=0.9, repeats=2, folds=2).write(tmp_path).read_text()
    assert "with probability 0.9, at most 10% of the sick" in other
    assert "repeated 2 times" in other
    assert "Odds ratios" not in other


@pytest.mark.parametrize(
    ("counts", "options", "says"),
    [
        ({"a": 30, "b": 30, "c": 20}, {"gap": 4}, "The right diagnosis was named"),
        ({"well": 40, "b": 30, "c": 20}, {"rule": "min-loss"}, "keeps no error budget"),
        ({"well": 4, "ill": 4}, {"gap": 0}, "none could be decided"),
    ],
)
def test_other_kinds_of_cohort(counts, options, says, tmp_path):
    table = made_up(counts, gap=options.pop("gap", 2))
    result = evaluated(table, folds=2, **options)
    assert says in result.write(tmp_path).read_text()
    assert says in repr(result)
    assert says in result._repr_html_()
    assert result.tables["measures"].loc["referred", "value"] == np.mean(
        result.patients["outcome"] == "needs-exam"
    ).round(12)


@pytest.mark.parametrize("counts", [{"well": 80, "ill": 80}, {"a": 50, "b": 50, "c": 50}])
def test_the_section_on_exams(counts, page, tmp_path):
    (tmp_path / "costs.csv").write_text(f"feature,cost\n{MARKUP},1\nx1,10\nx2,10\nx3,0\n")
    table = made_up(counts, gap=4).rename(columns={"x0": MARKUP})
    result = evaluated(table, costs=tmp_path / "costs.csv", folds=2)
    page.goto(result.write(tmp_path).as_uri())
    section = page.locator("#sequential")
    assert f"Mean cost {result.patients['cost'].mean():.2f}" in section.inner_text()
    assert MARKUP in section.inner_text()
    assert section.locator("figure").count() == 2
    assert result.tables["exams"].loc[MARKUP, "ordered"] == pytest.approx(
        result.patients["path"].str.contains(MARKUP, regex=False).mean()
    )
    assert result.tables["paths"]["path"][0] in set(result.patients["path"].mode())
    assert (page.errors, len(page.urls)) == ([], 1)


def test_the_third_sentence_tells_how_the_budget_fared(written):
    def third(value, low, high, verdict):
        rate = {"value": value, "low": low, "high": high, "budget": 0.05, "verdict": verdict}
        good = rate | {"high": 0.04, "verdict": "within"}
        return wording.answer(written[0].summary | {"missed": rate, "false_alarms": good})[2]

    assert third(0.2, 0.1, 0.3, "broken") == "That breaks the budget of 5% missed."
    assert "chance" in third(0.06, 0.02, 0.12, "above, but too few to tell")
    assert "could be above it" in third(0.03, 0.01, 0.09, "within")
    assert "even at the top" in third(0.01, 0.0, 0.03, "within")


def test_a_limit_is_noted_without_its_value(tmp_path):
    table = made_up({"well": 30, "ill": 30}).astype({"x1": object})
    table.loc[7, "x1"] = ">2.71828"
    page = evaluated(table, folds=2).write(tmp_path).read_text()
    assert "some cells are read as limits." in page
    assert "2.71828" not in page

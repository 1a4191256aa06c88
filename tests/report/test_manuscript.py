"""The Word file, the printed page, and what neither may give away."""

import itertools
import re
from xml.etree import ElementTree

import docx
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from multialt.errors import OutputError
from multialt.report import drawing, figures, tripod
from multialt.report.methods import methods
from tests.evaluation.cohorts import evaluated, made_up
from tests.report.reading import everything_shared, page_text, word_tables, word_text

LONG = "serum_concentration_of_the_SECOND_liver_enzyme_at_admission"


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    table = made_up({"well": 90, LONG.upper(): 70}, gap=3).rename(columns={"x0": LONG, "x1": "<b>\x07{0}"})
    table.loc[:2, "truth"] = None
    folder = tmp_path_factory.mktemp("manuscript")
    costs = dict.fromkeys(table.columns[:4], 5)
    return evaluated(table, folds=2, costs=costs, out=folder), folder


def test_it_has_the_methods_the_results_and_tables_that_can_be_edited(written):
    result, folder = written
    text = word_text(folder)
    assert all(paragraph in text for paragraph in methods(result.summary))
    assert f"The AUC was {result.summary['auc']['value']:.3f}" in text
    assert "<b> {0}" in text
    outcomes = word_tables(folder)["Table 2. Outcomes against the reference standard."]
    cleared = result.patients.query("outcome == 'healthy'")["truth"]
    assert outcomes[3][:3] == ["healthy", str((cleared != "well").sum()), str((cleared == "well").sum())]
    assert len(docx.Document(folder / "manuscript.docx").inline_shapes) == text.count("\nFigure ") == 5


def test_the_flow_accounts_for_every_row(written):
    result, folder = written
    texts = [each.text for each in ElementTree.parse(folder / "figures/flow.svg").iterfind(".//{*}text")]
    after = dict(itertools.pairwise(texts))
    assert [after[step] for step in ("In the file", "Left out, no label", "Judged")] == [
        "160 rows",
        "3 rows",
        "157 patients",
    ]
    counts = result.patients["outcome"].value_counts()
    for outcome, step in {
        "healthy": "Called healthy",
        "needs-exam": "Referred",
        "sick": "Called sick",
    }.items():
        assert int(after[step]) == counts.get(outcome, 0)


def test_the_checklist_has_every_item_and_names_sections_that_exist(written):
    result, folder = written
    rows = tripod.checklist(result.summary).rows
    letters = {
        3: "abc",
        5: "ab",
        6: "abc",
        8: "abc",
        9: "abc",
        12: "abcdefg",
        18: "abcdef",
        20: "abc",
        23: "ab",
        27: "abc",
    }
    assert [row[0] for row in rows] == [
        f"{n}{letter}" for n in range(1, 28) for letter in letters.get(n, [""])
    ]
    headings = re.findall(r"<h[23]>(.*?)</h", (folder / "report.html").read_text())
    named = {name for row in rows for name in row[2].split(".")[0].split("; ") if len(name.split()) < 5}
    assert named - set(headings) == {"The opening sentences"}


def test_an_edited_manuscript_is_never_replaced(written, tmp_path):
    written[0].write(tmp_path)
    document = docx.Document(tmp_path / "manuscript.docx")
    document.add_paragraph("A week's work")
    document.save(tmp_path / "manuscript.docx")
    with pytest.raises(OutputError, match="has been edited"):
        written[0].write(tmp_path)
    assert "A week's work" in word_text(tmp_path)


def test_no_figure_cuts_off_its_text_or_a_long_name(written, monkeypatch):
    keep, outside = drawing.picture, []

    def checking(name, title, caption, draw, with_png):
        def checked():
            figure = (axes := draw()).figure
            box = figure.get_tightbbox(FigureCanvasAgg(figure).get_renderer())
            if min(box.x0, box.y0, figure.get_figwidth() - box.x1, figure.get_figheight() - box.y1) < -0.03:
                outside.append(name)
            return axes

        return keep(name, title, caption, checked)

    monkeypatch.setattr(drawing, "picture", checking)
    drawn = figures.pictures(written[0].summary)
    assert outside == []
    for name, whole in (("importance", LONG), ("projection", LONG.upper())):
        assert whole in "".join(ElementTree.fromstring(drawn[name].svg).itertext()).replace("\n", "").replace(
            " ", ""
        )


def test_in_print_no_word_is_split_and_a_short_table_stays_whole(written, page):
    page.goto((written[1] / "report.html").as_uri())
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 670, "height": 1000})
    split = page.evaluate("""() => {
        const split = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
        for (let node; (node = walker.nextNode()); ) {
            if (!node.parentElement.closest("table")) continue;
            for (const word of node.data.matchAll(/[A-Za-z]+/g)) {
                const range = new Range();
                range.setStart(node, word.index);
                range.setEnd(node, word.index + word[0].length);
                if (range.getClientRects().length > 1) split.push(word[0]);
            }
        }
        return split;
    }""")
    assert split == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 670
    assert (
        page.locator("#answer .scroll").first.evaluate("box => getComputedStyle(box).breakInside") == "avoid"
    )


@pytest.mark.parametrize(
    "options", [{}, {"subgroups": ["town"]}, {"cutoffs_by": "town"}, {"site": "town", "folds": 2}]
)
def test_a_category_of_few_patients_is_named_nowhere(options, tmp_path):
    table = made_up({"well": 120, "ill": 120}).assign(who=np.arange(240), town=["Bigby", "Largeton"] * 120)
    table.loc[:7, "town"] = "Tinyville"
    table.loc[:7, "who"] = np.arange(8) // 2
    table.loc[9, "town"] = "Loneham"
    columns = {} if "site" in options else {"town": "categorical"}
    evaluated(table, alternatives=["logistic"], id="who", columns=columns, out=tmp_path, **options)
    assert "Largeton" in page_text(tmp_path)
    assert not re.findall(".{0,60}(?:Tinyville|Loneham)", everything_shared(tmp_path))

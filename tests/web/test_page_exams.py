"""The page of a model that orders exams."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from multialt import SequentialDiagnosis
from tests.web.browsing import IN_BOTH_BROWSERS, PHONE, barriers, enter, field, fits, press

pytestmark = [IN_BOTH_BROWSERS, pytest.mark.filterwarnings("ignore::UserWarning")]


def answer(page, name, result):
    expect(page.locator("#outcome")).to_have_text(f"Next exam: {name}")
    expect(page.get_by_label(f"Result of {name}")).to_be_focused()
    page.keyboard.type(str(result).replace(".", ","))
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")


def test_a_patient_is_led_through_the_exams_on_a_phone(visit, sequential, ward):
    replay = sequential.replay(ward)
    row = np.flatnonzero(((replay.tests >= 0).sum(axis=1) == 3) & (replay.diagnoses["outcome"] == "sick"))[0]
    names = ["age", *(sequential.schema_.names[test] for test in replay.tests[row])]
    page = visit(sequential)
    page.set_viewport_size(PHONE)
    for name in names:
        answer(page, name, ward[name][row])
    expect(page.locator("#outcome")).to_have_text("Sick")
    expect(page.locator("#outcome")).to_be_in_viewport()
    expect(page.locator("#spending strong")).to_have_text("24")  # 0 + 1 + 5 + 20, less one blood draw of 2
    expect(page.locator("#path li")).to_contain_text(["At the start", *names])
    dot, bound = (page.locator(f"#path li:last-child .{part}").bounding_box() for part in ("dot", "above"))
    assert dot["x"] + dot["width"] / 2 > bound["x"]
    assert fits(page)
    assert barriers(page) == []
    field(page, "marker").fill("15")
    expect(page.locator("#outcome, #path, #spending")).to_have_count(0)


def test_a_test_is_marked_unavailable_mistyped_and_undone(visit, sequential):
    def offered(*unavailable):
        row = pd.DataFrame([{"age": 57, "pain": None, "glucose": None, "marker": None}])
        return sequential.diagnose(row, unavailable=unavailable)["next_exam"][0]

    page = visit(sequential)
    answer(page, "age", "5 7x")
    expect(page.locator("#result .problem")).to_contain_text("Not a number")
    page.get_by_label("Result of age").fill("")
    answer(page, "age", 57)
    first = offered()
    expect(page.locator("#outcome")).to_have_text(f"Next exam: {first}")
    page.get_by_role("button", name="Unavailable").dblclick(delay=50)
    expect(page.locator("#outcome")).to_have_text(f"Next exam: {offered(first)}")
    expect(page.get_by_label(f"{first} is unavailable")).to_be_checked()
    press(page, f"Undo {first}")
    expect(page.locator("#outcome")).to_have_text(f"Next exam: {first}")
    for name in ("pain", "glucose", "marker"):
        page.get_by_label(f"{name} is unavailable").check()
    page.get_by_role("button", name="Update").click()
    expect(page.locator("#outcome")).to_have_text("Needs an exam")
    expect(page.locator(".outcome")).to_contain_text("Refer the patient to an expert.")
    press(page, "New patient")
    expect(page.locator("#outcome")).to_have_text("Next exam: age")


def test_a_site_is_asked_in_its_own_names_and_units(visit, sequential, abroad):
    page = visit(sequential, map=abroad)
    expect(page.locator("#fields .field > label")).to_have_text(["dolor", "GLU", "marker"])
    enter(page, {"dolor": "S", "GLU": 133.2, "marker": 31.5})
    expect(page.locator("#outcome")).to_have_text("Sick")
    expect(page.locator("#path li")).to_have_text(["At the start", "dolor S", "GLU 133.2", "marker 31.5"])
    expect(page.locator("#fields .remark:visible")).to_have_count(0)


@pytest.fixture
def begun(visit, sequential):
    """A page with two results in hand that settle nothing."""
    page = visit(sequential)
    answer(page, "age", 57)
    expect(page.locator("#path li")).to_have_count(2)
    enter(page, {"pain": "dull"})
    expect(page.locator("#path li")).to_have_count(3)
    return page


def test_a_double_click_on_undo_removes_one_result(begun):
    begun.get_by_role("button", name="Undo pain").dblclick(delay=100)
    expect(begun.locator("#path li")).to_have_text(["At the start", "age 57"])
    expect(field(begun, "age")).to_have_value("57")


def test_a_double_click_on_record_leaves_the_next_question_alone(visit, sequential):
    page = visit(sequential)
    page.get_by_label("Result of age").fill("57")
    page.get_by_role("button", name="Record").dblclick(delay=100)
    expect(page.locator("#path li")).to_have_count(2)
    expect(page.locator("#exam")).to_be_focused()
    expect(page.locator("#result .problem")).to_have_count(0)


def test_a_word_for_a_blank_is_no_result(visit, sequential):
    page = visit(sequential)
    answer(page, "age", "n/a")
    expect(page.locator("#exam-note")).to_contain_text("“n/a” means not measured")
    expect(page.get_by_role("button", name="Undo")).to_have_count(0)
    assert barriers(page) == []
    enter(page, {"marker": "n/a"})
    expect(page.locator("#field-3-note")).to_have_text("Read as not measured.")
    expect(page.get_by_role("button", name="Undo")).to_have_count(0)


@pytest.mark.parametrize("others", [{}, {"marker": 24}], ids=["at once", "after another field"])
def test_a_result_that_was_typed_survives_update(visit, sequential, others):
    page = visit(sequential)
    page.get_by_label("Result of age").fill("57")
    enter(page, others)
    expect(page.locator("#path li")).to_have_text(["At the start", "age 57", *["marker 24"] * len(others)])


def test_a_corrected_result_keeps_its_place(begun):
    field(begun, "age").fill("")
    enter(begun, {"age": 58})
    expect(begun.locator("#path li")).to_have_text(["At the start", "age 58", "pain dull"])


def test_a_lost_request_can_be_tried_again(visit, serve, sequential):
    page = visit(sequential)
    expect(page.locator("#exam")).to_be_focused()
    serve.stop()
    answer(page, "age", 57)
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    serve(sequential)
    press(page, "Try again")
    expect(page.locator("#path li")).to_have_text(["At the start", "age 57"])


def test_the_evidence_has_the_digits_that_show_its_side_of_a_bound(visit, sequential):
    def told(evidence):
        return page.evaluate(
            """async (evidence) => {
                const { evidencePath } = await import(new URL("static/path.js", location));
                const model = { bounds: "held-out", classes: ["ill", "well"], healthy: "well" };
                const path = [{ name: null, evidence, low: -2, high: 1.3012 }];
                return evidencePath(model, { path }, new Map()).querySelector(".lane").title;
            }""",
            evidence,
        )

    page = visit(sequential)
    assert told(0.512) == "Evidence 0.51; healthy below -2; sick above 1.3"
    assert told(1.2991) == "Evidence 1.299; healthy below -2; sick above 1.301"
    assert told(1.34) == "Evidence 1.34; healthy below -2; sick above 1.3"
    assert told(1.3012).startswith("Evidence 1.3, on the bound and not past it")


def test_textbook_bounds_with_several_diseases_show_the_classes_left(visit, kinds):
    X, y = kinds
    model = SequentialDiagnosis(["lda"], healthy="well", bounds="reed", costs=dict.fromkeys(X, 1)).fit(X, y)
    results = {"marker": 31.5, "glucose": 8.1}
    stages = pd.DataFrame([{}, {"marker": 31.5}, results]).reindex(columns=X.columns)
    left = [each.replace(";", ",") for each in model.diagnose(stages)["candidates"]]
    assert len(set(left)) == 3
    page = visit(model)
    enter(page, results)
    expect(page.locator("#outcome")).to_have_text("Sick: sweet")
    expect(page.locator("#path td")).to_have_text(left)
    expect(page.locator("#result")).to_contain_text("The textbook bounds “reed” keep no error budget.")

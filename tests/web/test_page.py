"""The page in headless Chromium, as its users meet it."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from multialt import DiagnosticEnsemble

PHONE = {"width": 320, "height": 640}


@pytest.fixture
def visit(serve, page):
    """Open a model's page. It must raise no error, break no policy and ask no other host."""

    def open_page(model, token=None):
        page.goto(serve(model, token))
        return page

    yield open_page
    assert [error for error in page.errors if "responded with a status of 4" not in error] == []
    assert all(url.removeprefix("blob:").startswith(page.urls[0]) for url in page.urls)


def field(page, name):
    return page.locator("#fields").get_by_label(name, exact=True)


def enter(page, values):
    for name, value in values.items():
        control = field(page, name)
        is_choice = control.evaluate("control => control.tagName") == "SELECT"
        (control.select_option if is_choice else control.fill)(str(value))
    page.locator("#diagnose").click()


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_patient_is_diagnosed_by_keyboard_alone(visit, model, ward):
    page = visit(model)
    expect(field(page, "age")).to_have_accessible_description(
        f"Training: {ward.age.min():g} to {ward.age.max():g}"
    )
    for _ in page.locator("nav a").all():
        page.keyboard.press("Tab")
    for typed in ("61", "sharp", "6,4", "27,5"):
        page.keyboard.press("Tab")
        page.keyboard.type(typed)
    page.keyboard.press("Enter")
    expected = model.diagnose(
        pd.DataFrame([{"age": 61, "pain": "sharp", "glucose": 6.4, "marker": 27.5}])
    ).iloc[0]
    expect(page.locator("#outcome")).to_have_text("Sick")
    expect(page.locator("#outcome")).to_be_focused()
    expect(page.locator("#probability strong")).to_have_text(f"{round(100 * expected['probability'], 1):g}%")
    expect(page.locator("#probability")).to_contain_text("prevalence of 50%")
    votes = [f"{name[5:]}! {vote}" for name, vote in expected.filter(like="vote_").items()]
    expect(page.locator(".votes li")).to_have_text(votes)
    expect(page.locator(".pulls li").first).to_have_text("marker 27,5")
    assert page.locator(".pulls .track").first.get_attribute("aria-label").startswith("towards sick")
    expect(page.locator("#result")).to_contain_text("Sick patients called healthy120 in training5%")


def test_a_changed_field_leaves_no_old_outcome(visit, model, patient):
    page = visit(model)
    enter(page, patient)
    expect(page.locator("#outcome")).to_have_text("Sick")
    field(page, "pain").select_option("dull")
    expect(page.locator("#result")).to_have_text("A field changed. Press Diagnose for the new outcome.")
    enter(page, {"glucose": 5, "marker": 17})
    expect(page.locator("#outcome")).to_have_text("Healthy")
    page.get_by_role("button", name="New patient").click()
    expect(page.locator("#outcome")).to_have_count(0)
    expect(field(page, "marker")).to_have_value("")


def test_a_late_reply_is_not_shown_for_newer_values(visit, model, patient):
    page = visit(model)
    page.evaluate("""() => {
        const real = fetch;
        window.fetch = async (path, request) => {
            const answer = await (await real(path, { ...request, signal: null })).json();
            await new Promise((resolve) => (window.release = resolve));
            return { ok: true, json: async () => answer };
        };
    }""")
    enter(page, patient)
    page.wait_for_function("() => window.release !== undefined")
    field(page, "marker").fill("17")
    page.evaluate("async () => { release(); await new Promise((resolve) => setTimeout(resolve)); }")
    expect(page.locator("#result")).to_contain_text("A field changed")


def test_typos_are_shown_at_their_field(visit, model, patient):
    page = visit(model)
    enter(page, patient | {"glucose": "7..4"})
    expect(field(page, "glucose")).to_be_focused()
    expect(page.locator(".problem")).to_contain_text("'7..4' is not a number")
    expect(page.locator("#outcome")).to_have_count(0)
    enter(page, {"glucose": 133, "marker": ">31", "age": "n/a"})
    expect(page.locator("#outcome")).to_have_text("Needs an exam")
    expect(page.locator("#result")).to_contain_text("133 is implausible")
    expect(page.locator("#probability")).to_have_count(0)
    remarks = ["Read as not measured.", "", "Outside the training range.", "Read as 31."]
    expect(page.locator("#fields .remark")).to_have_text(remarks)


def test_a_file_is_uploaded_and_its_diagnoses_downloaded(
    visit, model, model_file, ward, command_line, tmp_path
):
    ward.to_csv(tmp_path / "may.csv", index=False)
    command_line(model_file, tmp_path / "may.csv", "--out", tmp_path / "expected.csv")
    page = visit(model)
    page.get_by_role("link", name="A file").click()
    page.get_by_label("File of patients").set_input_files(tmp_path / "may.csv")
    page.get_by_role("button", name="Diagnose the file").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download may-diagnoses.csv").click()
    assert download.value.path().read_bytes() == (tmp_path / "expected.csv").read_bytes()
    expect(page.locator("#file-result")).to_contain_text("Diagnosed 240 rows")
    page.get_by_label("File of patients").set_input_files(model_file)
    expect(page.locator("#file-result")).to_be_empty()


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_names_stay_text_and_fit_a_phone(visit, ward):
    long, markup = "a_very_long_name" + "x" * 60, "<img src=x>"
    X = (
        ward.iloc[:, 1:-1]
        .set_axis(["__proto__", markup, long, "marker"], axis=1)
        .replace("dull", "<b>dull</b>")
    )
    y = ward["state"].where(ward["glucose"] < 6.7, "<i>third</i>")
    alternatives = ["lda", {"name": "<u>pair", "alternatives": ["bayes", "min-distance"]}]
    page = visit(DiagnosticEnsemble(alternatives, differential=True).fit(X, y))
    page.set_viewport_size(PHONE)
    enter(page, {"__proto__": 60, markup: "<b>dull</b>", long: 8.2, "marker": 29})
    expect(page.locator("#outcome")).to_have_text("Diagnosis: <i>third</i>")
    expect(page.locator("#outcome")).to_be_in_viewport()
    expect(page.locator(".votes .votes li")).to_have_count(2)
    for view in page.locator("nav a").all():
        view.click()
        expect(view).to_have_attribute("aria-current", "page")
        assert fits(page)
    expect(page.locator("img, b, i, u")).to_have_count(0)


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
    field(page, "marker").fill("15")
    expect(page.locator("#outcome, #path, #spending")).to_have_count(0)


def test_a_test_is_marked_unavailable_mistyped_and_undone(visit, sequential):
    def offered(*unavailable):
        row = pd.DataFrame([{"age": 57, "pain": None, "glucose": None, "marker": None}])
        return sequential.diagnose(row, unavailable=unavailable)["next_exam"][0]

    page = visit(sequential)
    answer(page, "age", "5 7x")
    expect(page.locator("#result .problem")).to_contain_text("is not a number")
    page.get_by_label("Result of age").fill("")
    answer(page, "age", 57)
    first = offered()
    expect(page.locator("#outcome")).to_have_text(f"Next exam: {first}")
    page.get_by_role("button", name="Unavailable").dblclick(delay=50)
    expect(page.locator("#outcome")).to_have_text(f"Next exam: {offered(first)}")
    expect(page.get_by_label(f"{first} is unavailable")).to_be_checked()
    page.get_by_role("button", name=f"Undo {first}").click()
    expect(page.locator("#outcome")).to_have_text(f"Next exam: {first}")
    for name in ("pain", "glucose", "marker"):
        page.get_by_label(f"{name} is unavailable").check()
    page.get_by_role("button", name="Update").click()
    expect(page.locator("#outcome")).to_have_text("Needs an exam")
    page.get_by_role("button", name="New patient").first.click()
    expect(page.locator("#outcome")).to_have_text("Next exam: age")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_wide_model_opens_on_files_and_its_fields_can_be_found(visit, ward):
    X = pd.DataFrame(np.random.default_rng(1).normal(size=(len(ward), 300))).add_prefix("gene_")
    page = visit(DiagnosticEnsemble(["lda"], healthy="well").fit(X, ward["state"]))
    expect(page.get_by_label("File of patients")).to_be_visible()
    page.get_by_role("link", name="One patient").click()
    page.get_by_label("Find a measurement").fill("299")
    page.keyboard.press("Enter")
    page.keyboard.type("1,5")
    page.get_by_label("Find a measurement").fill("298")
    expect(page.locator("#fields label:visible")).to_have_text(["gene_298", "gene_299"])


def test_the_page_asks_for_the_token(visit, model, patient):
    page = visit(model, token="a-token-of-enough-length")
    page.get_by_label("Token").fill("žwrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("wrong")
    page.get_by_label("Token").fill("a-token-of-enough-length")
    page.keyboard.press("Enter")
    enter(page, patient)
    expect(page.locator("#outcome")).to_have_text("Sick")
    assert page.evaluate("localStorage.length + sessionStorage.length + document.cookie.length") == 0

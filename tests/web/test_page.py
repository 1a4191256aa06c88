"""The page for one patient, as its users meet it."""

from datetime import datetime

import numpy as np
import pandas as pd
import pypdfium2
import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from multialt import DiagnosticEnsemble, load
from multialt.cli import main
from tests.web.browsing import IN_BOTH_BROWSERS, PHONE, barriers, enter, field, fits, press

pytestmark = [IN_BOTH_BROWSERS, pytest.mark.filterwarnings("ignore::UserWarning")]


def test_a_patient_is_diagnosed_by_keyboard_alone(visit, model):
    page = visit(model)
    low, high = model.model_.guard.shown_range(0)
    expect(field(page, "age")).to_have_accessible_description(f"Training: {low:g} to {high:g}")
    for _ in page.locator("nav a, #identifier").all():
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
    enter(page, patient | {"age": "sixty", "glucose": "7..4", "marker": 3150})
    expect(field(page, "age")).to_be_focused()
    expect(page.locator(".problem")).to_contain_text(["Not a number", "Not a number", "Implausible"])
    expect(page.locator("#odd-values")).to_contain_text("glucose: '7..4' is not a number")
    expect(page.locator("#outcome")).to_have_count(0)
    enter(page, {"glucose": 133, "marker": "<18", "age": "n/a"})
    expect(page.locator("#outcome")).to_have_text("Needs an exam")
    expect(page.locator("#result")).to_contain_text("133 is implausible")
    expect(page.locator("#result")).to_contain_text("refer the patient")
    expect(page.locator("#probability")).to_have_count(0)
    remarks = ["Read as not measured.", "", "Read as 18."]
    expect(page.locator("#fields .remark")).to_have_text(remarks)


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


def test_a_restarted_server_is_met_with_the_step_that_helps(visit, serve, model, one_ward, patient):
    page = visit(model)
    expect(field(page, "age")).to_be_visible()
    serve.stop()
    enter(page, patient)
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    serve(model, "a-token-of-enough-length")
    press(page, "Try again")
    expect(page.get_by_role("alert")).to_have_text("The server wants a new token. What you entered is kept.")
    assert barriers(page) == []
    page.get_by_label("Token", exact=True).fill("a-token-of-enough-length")
    page.keyboard.press("Enter")
    expect(page.locator("#outcome")).to_have_text("Sick")
    expect(field(page, "marker")).to_have_value("31.5")
    serve(one_ward)
    enter(page, {})
    expect(page.get_by_role("alert")).to_contain_text("another model. Reload the page")
    press(page, "Reload")
    expect(page.locator("#optional")).to_be_visible()


def test_the_result_names_every_odd_value_and_tells_mistakes_from_the_unusual(visit, model, patient):
    page = visit(model)
    page.set_viewport_size(PHONE)
    enter(page, patient | {"age": -5, "glucose": 1.5, "marker": 40})
    lines = page.locator(".outcome #odd-values li")
    expect(lines).to_contain_text(["Likely mistake age: -5", "Unusual glucose: 1.5", "Unusual marker: 40"])
    expect(lines.first).to_be_in_viewport()
    expect(page.locator("#fields .problem")).to_have_text(
        ["Looks impossible: it was never negative in training."]
    )
    expect(field(page, "glucose")).to_have_attribute("aria-invalid", "false")
    expect(page.locator("#probability")).to_have_count(0)
    assert fits(page)
    assert barriers(page) == []


def test_labels_units_and_warnings_are_shown(visit, labelled):
    page = visit(labelled)
    expect(page.locator("#warnings")).to_contain_text("Likely leak")
    title = "Fasting glucose (mmol/l)"
    expect(page.locator("#field-2-hint")).to_contain_text("Not measured: 0")
    enter(page, {"age": 61, "pain": "sharp", title: 11.5, "marker": 27})
    expect(page.locator("#odd-values")).to_contain_text(f"{title}: 11.5 is well outside")
    expect(page.locator(".pulls")).to_contain_text("Fasting glucose 11.5")
    expect(page.locator("#measurements dt").nth(2)).to_have_text(title)
    assert barriers(page) == []
    page.get_by_role("link", name="The model").click()
    expect(page.locator("#model-view")).to_contain_text(f"{title}glucose")
    assert barriers(page) == []


def test_a_broken_budget_stands_beside_the_promised_one(visit, model_file, ward, patient, tmp_path):
    other = ward.assign(marker=ward["marker"] + 0.05, state=ward["state"].where(ward.index % 4 > 0, "ill"))
    other.to_csv(tmp_path / "va.csv", index=False)
    recorded = tmp_path / "recorded.multialt"
    validate = ["validate", model_file, tmp_path / "va.csv", "--record", recorded, "--out", tmp_path / "out"]
    done = CliRunner().invoke(main, [*map(str, validate), "--target", "state"])
    assert done.exit_code == 0, done.output
    model = load(recorded)
    missed = (model.diagnose(other)["outcome"] == "healthy")[other["state"] == "ill"].mean()
    page = visit(model)
    breach = (
        f"at most 5.0% missed, but {missed:.1%} was measured when the model was validated on 240 patients"
    )
    expect(page.locator("#warnings")).to_contain_text(breach)
    enter(page, patient)
    expect(page.locator("#result table + .error")).to_contain_text(breach)
    page.get_by_role("link", name="The model").click()
    expect(page.locator("#record > li")).to_contain_text(["Fitted on 240 patients", "240 patients of va.csv"])
    expect(page.locator("#record tbody tr").first).to_contain_text(f"5%broken{round(100 * missed, 1):g}%")
    page.set_viewport_size(PHONE)
    assert fits(page)
    assert barriers(page) == []


def test_an_outcome_against_the_likeliest_class_is_explained(visit, kinds):
    X, y = kinds
    model = DiagnosticEnsemble(["lda"], healthy="well", prevalence=0.02).fit(X, y)
    diagnoses = model.diagnose(X)
    chances = diagnoses["probability"][diagnoses["outcome"] == "sick"]
    assert chances.min() < 0.5 < 0.9 < chances.max()
    page = visit(model)
    enter(page, X.loc[chances.idxmin()])
    expect(page.locator("#probability .notice")).to_contain_text("Why not well, the likeliest class?")
    expect(page.locator("#probability tbody tr").first).to_contain_text("wellyes")
    enter(page, X.loc[chances.idxmax()])
    expect(page.locator("#probability tbody td").first).to_have_text("no")
    expect(page.locator("#probability .notice")).to_have_count(0)


def test_values_left_from_the_last_patient_are_marked(visit, model, patient):
    page = visit(model)
    page.get_by_label("Identifier").fill("Bed 4")
    enter(page, patient)
    expect(page.locator("#outcome")).to_have_text("Sick")
    expect(page.locator("#kept, .kept:visible")).to_have_count(0)
    enter(page, {"age": 45, "marker": 17})
    expect(page.locator("#kept")).to_contain_text(": Identifier, pain, glucose.")
    expect(page.locator("#fields .kept")).to_have_text(["", "Kept from before", "Kept from before", ""])
    assert barriers(page) == []
    press(page, "New patient")
    expect(page.get_by_label("Identifier")).to_have_value("")
    enter(page, patient)
    expect(page.locator("#outcome")).to_have_text("Sick")
    expect(page.locator("#kept, .kept:visible")).to_have_count(0)


def test_a_column_that_never_varied_is_optional_and_guarded(visit, one_ward):
    page = visit(one_ward)
    enter(page, {"age": 45, "pain": "dull", "glucose": 5, "marker": 18})
    expect(page.locator("#outcome")).to_have_text("Healthy")
    page.get_by_text("Optional: what never varied").click()
    page.get_by_label("pregnant").fill("yes")
    enter(page, {})
    expect(page.locator("#outcome")).to_have_text("Needs an exam")
    expect(page.locator("#odd-values")).to_contain_text("pregnant was always no in training")


def test_a_category_that_is_not_offered_and_a_limit_are_told_in_the_result(visit, model, patient):
    page = visit(model)
    enter(page, patient | {"marker": ">31"})
    expect(page.locator(".outcome")).to_contain_text("Read as a limit: marker.")
    enter(page, {"age": 45, "pain": "none of these", "glucose": 5, "marker": 18})
    expect(page.locator("#outcome")).to_have_text("Needs an exam")
    expect(page.locator("#odd-values")).to_contain_text("was not seen in training")


def test_a_machine_is_not_called_a_patient(visit, ward, tmp_path):
    X = ward.iloc[:, 1:-1].rename(columns={"age": "sick days"})
    model = DiagnosticEnsemble(["lda"], healthy="well").fit(X, ward["state"].replace("ill", "disease"))
    model.model_.origin.subject = "machine"
    page = visit(model)
    enter(page, {"sick days": 61, "pain": "sharp", "glucose": 7.4, "marker": 31.5})
    expect(page.locator("#outcome")).to_have_text("Faulty")
    expect(page.locator("#purpose")).to_contain_text("Tells well from disease")
    expect(page.locator("nav")).to_contain_text("One machine")
    text = page.locator("body").text_content().replace("sick days", "").lower()
    text = text.replace("votes: 1 sick", "")  # a reason counts the votes as files spell them
    assert [word for word in ("patient", "sick", "exam") if word in text] == []
    X.assign(pain="other").to_csv(tmp_path / "may.csv", index=False)
    page.get_by_role("link", name="A file").click()
    page.get_by_label("File of machines").set_input_files(tmp_path / "may.csv")
    press(page, "Diagnose the file")
    expect(page.locator("#causes")).to_contain_text("machines could not be judged for pain")
    expect(page.locator("#causes")).not_to_contain_text("patient", ignore_case=True)


def test_a_printout_is_one_sheet_that_starts_with_who_when_and_the_outcome(visit, browser):
    if browser.browser_type.name != "chromium":
        pytest.skip("Playwright prints only with Chromium")
    random = np.random.default_rng(0)
    codes = np.arange(300) % 6
    X = pd.DataFrame(random.normal(size=(6, 34))[codes] + random.normal(size=(300, 34))).round(1)
    X = X.add_prefix("infiltrate_of_layer_")
    y = [f"seborrheic_dermatitis{code}" for code in codes]
    page = visit(DiagnosticEnsemble(differential=True).fit(X, y))
    page.get_by_label("Identifier").fill("Bed 4")
    enter(page, X.iloc[0])
    expect(page.locator("#outcome")).to_have_text(f"Diagnosis: {y[0]}")
    (sheet,) = pypdfium2.PdfDocument(page.pdf(format="Letter"))
    text = sheet.get_textpage().get_text_range()
    parts = ["Bed 4", page.locator("time").text_content(), f"Diagnosis: {y[0]}", "Measurements"]
    assert str(datetime.now().year) in parts[1]
    places = [text.index(part) for part in parts]
    assert places == sorted(places)
    assert X.columns[-1] in text[places[-1] :]
    votes = text[text.index("lda") : text.index("What moved it")]
    assert votes.count("dermatitis0") == page.locator(".votes .named").count() > 0

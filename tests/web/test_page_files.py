"""The page for a file of patients."""

import io

import pandas as pd
import pytest
from playwright.sync_api import expect

from multialt import DiagnosticEnsemble
from tests.web.browsing import IN_BOTH_BROWSERS, PHONE, barriers, fits, press

pytestmark = [IN_BOTH_BROWSERS, pytest.mark.filterwarnings("ignore::UserWarning")]


@pytest.fixture
def upload(visit, tmp_path):
    """Diagnose a table on a model's page, as the file may.csv."""

    def diagnose(model, table):
        table.to_csv(tmp_path / "may.csv", index=False)
        page = visit(model)
        page.get_by_role("link", name="A file").click()
        page.get_by_label("File of patients").set_input_files(tmp_path / "may.csv")
        press(page, "Diagnose the file")
        expect(page.locator("#file-result h2")).to_have_text(f"may.csv: {len(table)} rows")
        return page

    return diagnose


@pytest.fixture
def download(page, browser, downloads):
    """Press a button, and return the bytes of the file that it saves under `name`."""

    def from_chromium(button, name):
        with page.expect_download() as saving:
            press(page, button)
        assert saving.value.suggested_filename == name
        return saving.value.path().read_bytes()

    def from_firefox(button, name):  # it does not tell Playwright of a download that the page made itself
        saved = downloads / name
        saved.unlink(missing_ok=True)
        press(page, button)
        for _ in range(600):
            if saved.exists() and saved.stat().st_size:
                break
            page.wait_for_timeout(50)
        return saved.read_bytes()

    return from_chromium if browser.browser_type.name == "chromium" else from_firefox


def workbook(download):
    return pd.read_excel(io.BytesIO(download("Download as Excel", "may-diagnoses.xlsx")), engine="calamine")


def test_one_run_gives_a_table_and_both_downloads(
    upload, download, model, model_file, ward, command_line, tmp_path
):
    page = upload(model, ward)
    out = tmp_path / "expected.csv"
    command_line(model_file, tmp_path / "may.csv", "--out", out)
    reasons = pd.read_csv(out)["reason"].tolist()
    expect(page.locator("#file-result tbody th")).to_have_text(ward["id"].tolist())
    expect(page.locator("#file-result td:last-child")).to_have_text(reasons)
    ward[:3].to_csv(tmp_path / "may.csv")  # what is downloaded must still be what was shown
    assert download("Download as CSV", "may-diagnoses.csv") == out.read_bytes()
    assert workbook(download)["reason"].tolist() == reasons


def test_a_corrected_file_of_the_same_name_takes_the_old_result_away(upload, model, ward, tmp_path):
    page = upload(model, ward[:20])
    page.get_by_label("File of patients").dispatch_event("cancel")
    expect(page.locator("#file-result h2")).to_be_visible()
    ward[:10].to_csv(tmp_path / "may.csv", index=False)
    page.get_by_label("File of patients").set_input_files(tmp_path / "may.csv")
    expect(page.locator("#file-result")).to_be_empty()
    press(page, "Diagnose the file")
    expect(page.locator("#file-result h2")).to_have_text("may.csv: 10 rows")


def test_other_units_and_codes_are_named_as_the_cause(upload, model, ward):
    table = ward.assign(glucose=ward["glucose"] * 18, pain=ward["pain"].str[0])[:40]
    page = upload(model, table)
    referred = model.diagnose(table)["reason"].str.startswith("Cannot be judged").sum()
    causes = page.locator("#causes")
    expect(causes.get_by_role("heading")).to_have_text(f"{referred} of 40 patients could not be judged")
    expect(causes).to_contain_text("divided by about 18, so check its units")
    expect(causes).to_contain_text(f"{referred} patients could not be judged for pain: the category")
    expect(causes).to_contain_text("pain: dull, sharp")
    expect(page.locator(".counts li")).to_contain_text(["0? undecided", f"{referred}– not judged"])
    page.set_viewport_size(PHONE)
    assert fits(page)
    assert barriers(page) == []


def test_a_real_shift_can_be_trusted(upload, download, model, ward):
    table = ward.assign(age=ward["age"].clip(upper=62) + 18)
    page = upload(model, table)
    expect(page.locator("#causes")).to_contain_text("age has shifted in this table (typically")
    press(page, "Trust age and run again")
    expect(page.locator("#file-result")).to_contain_text("Trusted on your word: age.")
    trusted = model.diagnose(table, trust="age")["outcome"]
    assert trusted.tolist() != model.diagnose(table)["outcome"].tolist()
    expect(page.locator(".counts .healthy strong")).to_have_text(str((trusted == "healthy").sum()))
    assert workbook(download)["outcome"].tolist() == trusted.tolist()


def test_diseases_are_counted_and_no_healthy_class_is_invented(upload, kinds):
    X, y = kinds
    model = DiagnosticEnsemble(["lda"], differential=True).fit(X, y)
    page = upload(model, X)
    for name, count in model.diagnose(X)["diagnosis"].value_counts().items():
        expect(page.locator("#diseases")).to_contain_text(f"{name} {count}")
    expect(page.locator("#file-result")).not_to_contain_text("healthy")

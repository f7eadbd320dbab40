import os
import re
import shlex
import shutil
import sys
import tomllib
from html import unescape
from xml.etree import ElementTree

import matplotlib
import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import sqlscore
from sqlscore.reporting.columns import columns as report_columns

AWKWARD = ["<script>", "=1+1", "$5 to $\\frac{", "http://a.invalid/", "{=A1}", "信用 & </text>", "<r>&</r>"]
VARIABLE = '<img src="x">'
KINDS = ["fit", "validate", "monitor", "compare"]
BROWSER_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def rows(loans_csv):
    rows = pd.read_csv(loans_csv, parse_dates=["applied"])[["applied", "utilisation", "income", "bad"]]
    return rows.assign(**{VARIABLE: np.random.default_rng(0).choice(AWKWARD, len(rows))})


@pytest.fixture(scope="module")
def results(rows):
    columns = {VARIABLE: {"groups": [[value] for value in AWKWARD], "force": True}}
    card = sqlscore.fit(rows, target="bad", spec={"columns": columns})
    shifted = rows.assign(utilisation=rows["utilisation"] + 0.4 * (rows["applied"] >= "2025-10-01"))
    return {
        "fit": card,
        "validate": sqlscore.validate(card, rows, by=VARIABLE, gain=1, loss=5),
        "monitor": sqlscore.monitor(card, shifted, by="applied", period="quarter"),
        "compare": sqlscore.compare(rows, target="bad", method=["woe", "logit"], resample=["under"]),
    }


@pytest.fixture(scope="module")
def pages(results, tmp_path_factory):
    paths = {kind: tmp_path_factory.mktemp("report") / f"{kind}.html" for kind in results}
    for kind, path in paths.items():
        sqlscore.report(results[kind], path)
    return paths


@pytest.fixture(scope="module")
def browser():
    absent = pytest.fail if os.environ.get("CI") else pytest.skip
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        absent("playwright is not installed")
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        absent("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=BROWSER_FLAGS)


def page_text(subject, folder):
    sqlscore.report(subject, folder / "report.html")
    return unescape((folder / "report.html").read_text(encoding="utf-8"))


def sheets(subject, folder):
    sqlscore.report(subject, folder / "report.xlsx")
    return openpyxl.load_workbook(folder / "report.xlsx")


def listings(path):
    return [unescape(text) for text in re.findall(r"<pre>(.*?)</pre>", path.read_text(encoding="utf-8"), re.DOTALL)]


@pytest.mark.parametrize(
    ("kind", "charts"),
    [
        (
            "fit",
            [VARIABLE, "income", "ROC curve", "KS", "Scores of goods", "Calibration", "by rating", "Cut-off curve"],
        ),
        ("validate", [VARIABLE, "income", "ROC curve", "KS", "Calibration", "by rating", "Cut-off curve", "Profit"]),
        ("monitor", [VARIABLE, "income", "PSI of the score", "Mean score", "Bad rate"]),
        ("compare", ["AUC"]),
    ],
)
def test_a_browser_shows_the_charts_offline_with_no_error(browser, pages, kind, charts):
    page, requests, errors = browser.new_page(offline=True), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", errors.append)
    page.goto(pages[kind].as_uri())
    assert (requests, errors) == ([pages[kind].as_uri()], [])
    assert page.locator("script, img, iframe").count() == 0
    for caption in charts:
        figure = page.locator("figure", has=page.locator("figcaption", has_text=caption)).first
        assert figure.locator("svg").bounding_box()["height"] > 40
        assert figure.locator("svg path").count() > 1
    if kind != "compare":
        assert set(AWKWARD) <= set(page.locator("td").all_text_contents())
        assert set(AWKWARD) <= set(page.locator("svg text").all_text_contents())
    for media, width in (("screen", 1280), ("print", 688)):  # A4 within its margins
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.locator(".table").evaluate_all("all => all.every(one => one.scrollWidth <= one.clientWidth)")


def test_the_page_opens_with_the_verdict_and_marks_only_the_shifted_cells(pages, results):
    text, result = unescape(pages["monitor"].read_text(encoding="utf-8")), results["monitor"]
    assert text.index(result.verdict) < text.index(result.findings[0].text) < text.index("<svg")
    red = [f"{row['psi']:.3f}" for row in result.rows("stability") if row["status"] == "red"]
    assert re.findall(r'marked red">■ ([\d.]+)', text) == red != []


def test_a_fits_report_judges_the_hold_out(rows, tmp_path):
    rows = rows.assign(held=rows.index % 3 == 0)
    card = sqlscore.fit(rows, target="bad", holdout_column="held")
    held = sqlscore.score(card, rows[rows["held"]])
    book = sheets(card, tmp_path)
    assert f"{len(held):,} held-out accounts" in book["Summary"]["B4"].value
    assert f"AUC {roc_auc_score(held['bad'], -held['score']):.3f}" in book["Summary"]["B4"].value
    for cutoff, approved, _, bad_rate, *_ in list(book["Cutoffs"].values)[1:]:
        outcomes = held["bad"][held["score"] >= cutoff]
        assert (approved, bad_rate) == pytest.approx((len(outcomes), outcomes.mean()))


def test_a_fit_with_no_hold_out_has_no_status_and_says_why_columns_were_dropped(rows, tmp_path):
    text = page_text(sqlscore.fit(rows, target="bad", holdout=0), tmp_path)
    assert not re.search('class="verdict (green|amber|red)"', text)
    assert "No hold-out tests the card" in text
    assert "the target column" in text


def test_a_cards_findings_take_their_status_from_their_severity(rows, tmp_path):
    def statuses(card):
        codes = {finding.message: finding.code for finding in card.findings}
        return {codes[text]: status for status, text in sheets(card, tmp_path)["Summary"].values if text in codes}

    leaky = rows.assign(after=rows["bad"] * 3 + rows.index % 2, bad=rows["bad"].where(rows.index > 5))
    assert statuses(sqlscore.fit(leaky, target="bad")).items() >= {("leak", "amber"), ("rows-left-out", "green")}

    accepted = rows["utilisation"] < 0.7
    card = sqlscore.fit(rows[accepted], target="bad", rejects=rows[~accepted].drop(columns="bad"))
    assert statuses(card)["inferred-rejects"] == "amber"

    # x is riskier overall only because it goes with z; at each z, it is safer.
    cells = [(0, 0, 900, 100), (1, 0, 190, 10), (0, 1, 80, 120), (1, 1, 600, 400)]
    paradox = [(x, z, bad) for x, z, *counts in cells for bad in (0, 1) for _ in range(counts[bad])]
    card = sqlscore.fit(pd.DataFrame(paradox, columns=["x", "z", "bad"]), target="bad", force=["x", "z"])
    assert statuses(card)["wrong-sign"] == "red"


def test_a_pd_set_to_a_central_tendency_raises_no_alarm(results, tmp_path):
    summary = str(list(sheets(sqlscore.calibrate(results["fit"], 0.02), tmp_path)["Summary"].values))
    assert "long-run mean of 2.0%" in summary
    assert "understates" not in summary


@pytest.mark.parametrize("method", ["logit", "fisher"])
def test_cards_of_raw_variables_show_their_curves(rows, method, tmp_path):
    assert "Points along the curve" in page_text(sqlscore.fit(rows, target="bad", method=method), tmp_path)


def test_an_imported_card_without_counts_is_shown_and_not_judged(results, tmp_path):
    sqlscore.show(results["fit"])[["variable", "bin", "points"]].to_csv(tmp_path / "card.csv", index=False)
    card = sqlscore.import_card(tmp_path / "card.csv")
    assert "Nothing here shows how well it works" in page_text(card, tmp_path)
    assert "Card" in sheets(card, tmp_path)
    with pytest.raises(sqlscore.ModelError, match="no counts"):
        sqlscore.plot(card, "income")


def test_the_spec_in_a_fits_report_gives_the_same_card(pages, results, rows):
    assert sqlscore.fit(rows, spec=tomllib.loads(listings(pages["fit"])[1])).fingerprint == results["fit"].fingerprint


def test_the_command_in_a_report_gives_the_same_result(loans_card, loans_csv, run, tmp_path):
    loans_card.save(model := tmp_path / "my model.json")
    first = run("validate", model, loans_csv, "--by", "home", "--cutoff", 540, "--report", tmp_path / "report.html")
    again = run(*shlex.split(listings(tmp_path / "report.html")[0])[1:])
    assert (again.status, again.out) == (0, first.out)


@pytest.mark.parametrize("kind", KINDS)
def test_the_workbook_has_every_table_and_no_formula_or_link(results, kind, tmp_path):
    book = sheets(results[kind], tmp_path)
    cells = [cell for sheet in book for line in sheet.iter_rows() for cell in line]
    assert not [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]
    for name, table in getattr(results[kind], "tables", {}).items():
        assert book[name.capitalize()].max_row == len(table) + 1
    if kind != "compare":
        assert set(AWKWARD) <= {cell.value.strip() for cell in book["Card"]["B"]}


def test_a_table_labels_its_columns_and_never_shows_a_remedy():
    row = {"chance_p": 0.0001, "noise": 0.25, "remedy": "Give --force.", "new_figure": 2}
    assert {column.heading: column.cell(row)[0] for column in report_columns([{"noise": None}, row])} == {
        "p before binning": "<0.001",
        "Chance of noise": "25.0%",
        "New figure": "2",
    }


def test_the_workbook_keeps_every_digit(results, tmp_path):
    values = [cell.value for cell in sheets(results["monitor"], tmp_path)["Stability"]["C"][1:]]
    assert values == pytest.approx([row["psi"] for row in results["monitor"].rows()], rel=1e-14)


def test_a_report_that_cannot_be_written_is_refused_and_leaves_nothing(results, tmp_path):
    with pytest.raises(sqlscore.SpecError, match=r"\.html or \.xlsx"):
        sqlscore.report(results["fit"], tmp_path / "report.pdf")
    with pytest.raises(sqlscore.DataError, match="folder"):
        sqlscore.report(results["fit"], tmp_path / "absent" / "report.html")
    assert not list(tmp_path.iterdir())


def test_plot_shows_each_bins_count_and_bad_rate_without_global_state(results, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30}):
        chart = sqlscore.plot(results["fit"], "utilisation")
        texts = {text.strip() for text in ElementTree.fromstring(chart._repr_svg_()).itertext()}
        assert matplotlib.rcParams["font.size"] == 30
    bins = sqlscore.show(results["fit"]).query("variable == 'utilisation' and count > 0")
    for label, count, bads in zip(bins["bin"], bins["count"], bins["bads"], strict=True):
        assert {"utilisation", label, f"{count:,}", f"{bads / count:.1%}"} <= texts
    chart.savefig(tmp_path / "chart.png")
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")


def test_plot_names_the_nearest_variable(results):
    with pytest.raises(sqlscore.SpecError, match="Did you mean 'income'"):
        sqlscore.plot(results["fit"], "incom")

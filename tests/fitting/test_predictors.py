"""Keys, dates, leaks and protected attributes are set aside, each with its finding and a way to overrule it."""

import html

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import sqlscore
from tests.tables import variable, verdict

ROWS = 6000
RANDOM = np.random.default_rng(0)
TIME, X = np.sort(RANDOM.random(ROWS)), RANDOM.normal(size=ROWS)
BAD = (RANDOM.random(ROWS) < expit(X - 1.5 * TIME - 1)).astype(int)
COIN = RANDOM.random(ROWS)
RISKY = COIN < 0.4 + 0.2 * BAD

SET_ASIDE = {
    "SK_ID_CURR": ("identifier", 100_002 + np.cumsum(RANDOM.integers(1, 900, ROWS))),
    "c1": ("identifier", np.arange(ROWS) * 1000),
    "c2": ("identifier", np.arange(ROWS)[::-1] + 7.0),
    "c3": ("identifier", RANDOM.integers(0, 2**64, ROWS, dtype=np.uint64)),
    "mobile": ("identifier", RANDOM.integers(10**9, 10**12, ROWS)),
    "account_number": ("identifier", RANDOM.choice(9_000_000, ROWS, replace=False) + 1_000_000),
    "d1": ("date", 43_000 + TIME * 1500),
    "d2": ("date", (2015 + TIME * 8).astype(int) * 100 + RANDOM.integers(1, 13, ROWS)),
    "d3": ("date", np.where(COIN < 0.02, 0, 2015 + TIME * 8).astype(int)),
    "d4": ("date", (1.5e9 + TIME * 2e8).astype(int) // 86_400 * 86_400),
    "created_at": ("date", (1.5e9 + TIME * 2e8).astype(int) // 86_400 * 86_400),
    "last_payment_at": ("date", (1.5e9 + TIME * 2e8).astype(int) // 86_400 * 86_400),
    "date_of_loan": ("date", (2015 + TIME * 8).astype(int) * 10_000 + 101 + RANDOM.integers(0, 28, ROWS)),
    "d5": ("date", (20_000 + TIME * 1500).astype(int)),
    "d6": ("date", (2015 + TIME * 8).astype(int) * 10 + RANDOM.integers(1, 5, ROWS)),
    "recovered": ("leak", np.where((BAD == 1) & (COIN < 0.8), 100 + 4000 * RANDOM.random(ROWS), np.nan)),
    "fees": ("leak", np.where((BAD == 1) & (COIN < 0.25), 100 + 4000 * RANDOM.random(ROWS), 0)),
    "closure": ("leak", np.where((BAD == 0) & (COIN < 0.5), "repaid", "open")),
    "SEX": ("protected-set-aside", RISKY + 1),
    "MARRIAGE": ("protected-set-aside", RISKY + 1),
    "ApplicantNationality": ("protected-set-aside", np.where(RISKY, "FR", "DE")),
    "p1": ("protected-set-aside", np.where(RISKY, "M", "F")),
    "p2": ("protected-set-aside", np.where(RISKY, "Single", np.where(COIN < 0.9, "Married", "Widowed"))),
}
KEPT = {
    "a distinct amount": np.exp(10 + X).round(2) + np.arange(ROWS) / 1e4,
    "a whole distinct amount": np.argsort(np.argsort(X)) ** 2 + 17,
    "income": (42_000 + 1500 * X).round(),
    "days_id_publish": (3000 + 700 * X).round(),
    "months_at_address": (60 + 12 * X).round(),
    "a strong smooth predictor": 3 * BAD + 1.5 * RANDOM.normal(size=ROWS),
    "car colour": np.where(RISKY, "black", "white"),
    "foreign_transactions": RISKY * 3,
}


def book(**columns):
    return pd.DataFrame({"other": X + RANDOM.normal(size=ROWS), **columns, "bad": BAD})


def found(card, code):
    return [finding.column for finding in card.findings if finding.code == code]


@pytest.mark.parametrize("name", SET_ASIDE)
def test_what_cannot_be_a_predictor_is_set_aside_until_it_is_forced(name):
    code, values = SET_ASIDE[name]
    card = sqlscore.fit(book(**{name: values}), "bad")
    assert ([one.name for one in card.variables], found(card, code)) == (["other"], [name])
    assert "--force" in verdict(card, name).remedy
    if name not in ("c3", "mobile", "account_number"):  # these are noise, with no bin to force in
        assert verdict(sqlscore.fit(book(**{name: values}), "bad", force=[name]), name).kept


@pytest.mark.parametrize("name", KEPT)
def test_a_real_predictor_that_looks_like_one_of_those_stays(name):
    assert verdict(sqlscore.fit(book(**{name: KEPT[name]}), "bad"), name).kept


@pytest.mark.parametrize(("name", "step"), [("zip", 290), ("x9", 2917), ("product_code", 1)])
def test_numeric_codes_are_categories_unless_the_spec_says_otherwise(name, step):
    rows = book(**{name: 10_001 + (TIME * 30).astype(int) * step})
    card = sqlscore.fit(rows, "bad")
    assert (variable(card, name).bins[0].kind, found(card, "numeric-code")) == ("group", [name])
    assert variable(sqlscore.fit(rows, "bad", columns={name: {"type": "number"}}), name).has_ranges


def test_protected_attributes_come_in_when_asked_for_and_age_and_geography_are_named():
    rows = book(SEX=RISKY + 1, age=(45 - 5 * X).round(), state=np.where(TIME < 0.5, "OH", "TX"))
    card = sqlscore.fit(rows, "bad", allow_protected=True)
    assert (found(card, "protected"), sorted(found(card, "sensitive"))) == (["SEX"], ["age", "state"])


def test_public_data_has_its_dates_codes_and_protected_attributes_found(public_data, manifest):
    taiwan = sqlscore.fit(public_data / "taiwan.csv", "default_payment_next_month")
    assert found(taiwan, "protected-set-aside") == ["SEX", "MARRIAGE"]
    exclude = [name for name in manifest["sba"]["exclude"] if name != "ApprovalFY"]
    sba = sqlscore.fit(public_data / "sba.csv", "Default", exclude=exclude)
    assert "ApprovalFY" in found(sba, "date")
    assert {"Zip", "NAICS"} <= {*found(sba, "numeric-code"), *found(sba, "identifier")}


def test_the_labels_taken_as_good_are_named_with_their_counts():
    status = np.where(BAD == 1, "Charged Off", np.where(COIN < 0.05, "Late (31-120)", "Fully Paid"))
    card = sqlscore.fit(book(status=status).drop(columns="bad"), "status", bad="Charged Off")
    [finding] = [finding for finding in card.findings if finding.code == "labels"]
    assert f"'Late (31-120)' ({(status == 'Late (31-120)').sum():,})" in finding.message


def test_findings_are_the_same_everywhere(run, tmp_path, caplog):
    import openpyxl

    book(SEX=RISKY + 1, age=(45 - 5 * X).round(), fees=SET_ASIDE["fees"][1]).to_csv(
        data := tmp_path / "a.csv", index=False
    )
    card = sqlscore.fit(data, "bad")
    assert {"leak", "sensitive", "protected-set-aside"} <= {finding.code for finding in card.findings}
    assert [record.finding for record in caplog.records if record.levelname == "WARNING"] == list(card.findings)
    printed = run("fit", data, "--target", "bad", "-o", tmp_path / "m.json", "--report", tmp_path / "r.html")
    table = sqlscore.show(tmp_path / "m.json", "findings")
    assert list(table) == ["code", "severity", "column", "message"]
    assert table["message"].tolist() == [finding.message for finding in card.findings]
    sqlscore.report(card, tmp_path / "r.xlsx")
    cells = [str(cell) for sheet in openpyxl.load_workbook(tmp_path / "r.xlsx") for row in sheet.values for cell in row]
    page = html.unescape((tmp_path / "r.html").read_text())
    for message in table["message"]:
        assert (printed.out + printed.err).count(message) == 1
        assert message in page and message in cells and message in html.unescape(card._repr_html_())
    assert not any(hint in text for text in (page, *cells) for hint in ("--force", "--exclude", "--allow"))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("income", (4e7 + 5e6 * X).astype(int)),
        ("annual_income_gbp", (42_000 + 1500 * X).astype(int)),
        ("AMT_CREDIT", (20_000 + 1500 * X).astype(int)),
        ("mobile_spend", (500_000 + 90_000 * X).astype(int)),
        ("days_since_id", (5000 + 900 * X).astype(int)),
        ("months_at_branch", (100 + 20 * X).astype(int)),
        ("LOAN", (200 + 40 * X).astype(int) * 100),
        ("pay_freq", np.array([*"MFW"])[np.digitize(X, [-0.5, 0.5])]),
        ("autopay_disabled", X > 0),
    ],
)
def test_a_name_or_a_range_alone_does_not_cost_a_predictor_its_place(name, values):
    card = sqlscore.fit(pd.DataFrame({name: values, "bad": BAD}), "bad")
    assert [one.name for one in card.variables] == [name]
    assert "numeric-code" not in {found.code for found in card.findings}


def test_a_strong_score_is_no_key_and_a_very_safe_grade_is_no_leak():
    bureau = pd.DataFrame({"bureau": (600 + 60 * X).astype(int), "bad": expit(-1 - 3 * X) > COIN})
    assert sqlscore.fit(bureau, "bad").variables[0].name == "bureau"
    grade = np.arange(ROWS) % 4
    grades = pd.DataFrame(
        {"grade": np.array([*"ABCD"])[grade], "bad": np.array([0.002, 0.08, 0.12, 0.3])[grade] > COIN}
    )
    assert sqlscore.fit(grades, "bad").variables[0].name == "grade"


def test_sampling_all_the_bads_does_not_make_arrears_a_leak():
    bad = np.arange(ROWS) % 2
    frame = pd.DataFrame({"arrears": np.where(bad, 0.33, 0.003) > COIN, "bad": bad, "w": np.where(bad, 1, 100)})
    assert sqlscore.fit(frame, "bad", weight="w").variables[0].name == "arrears"


@pytest.mark.parametrize("key", ["customer_id", "kunde"])
def test_the_key_is_the_column_whose_rows_share_an_outcome(key):
    customer = np.arange(ROWS) // 12
    frame = pd.DataFrame({key: 100_000 + 37 * customer, "user_id": np.arange(ROWS) % 79, "x": X[customer]})
    frame = frame.assign(bad=BAD[customer], co_applicant_id=np.where(COIN < 0.08, customer % 40, np.nan))
    assert sqlscore.fit(frame, "bad").spec.id == key
    findings = sqlscore.fit(frame.assign(row=np.arange(ROWS)), "bad", id="row").findings
    assert ("shared-key", key) in {(found.code, found.column) for found in findings}


def test_shuffled_rows_are_split_anew_so_their_figures_are_in_sample():
    frame = pd.DataFrame({"x": X, "bad": BAD})
    card = sqlscore.fit(frame, "bad")
    assert "hold-out" in sqlscore.refit(card, frame).samples
    assert "in-sample" in sqlscore.refit(card, frame.sample(frac=1, random_state=0)).samples
    assert "in-sample" in sqlscore.refit(card, frame[1:]).samples

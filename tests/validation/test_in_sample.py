"""Rows that shaped the card get figures and no status."""

import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

import sqlscore
from sqlscore.model.card import Performance, ScoreCounts
from sqlscore.validation.in_sample import in_sample_groups
from tests.validation.simulated import DESIGNS, draw, scores_of


@pytest.fixture(scope="module")
def rows(loans_csv):
    rows = pd.read_csv(loans_csv, parse_dates=["applied"])
    return rows.assign(held=rows.index % 3 == 0)


@pytest.fixture(scope="module", params=["woe", "logit"])
def card(request, rows):
    return sqlscore.fit(rows, target="bad", holdout_column="held", method=request.param)


def statuses(result):
    cells = [row.get("status") for table in result.tables.values() for row in table]
    return {result.status, *cells, *(finding.status for finding in result.findings)}


def with_training(card, scores):
    counts = ScoreCounts(rows=scores.rows, totals=(*scores.totals,), goods=(*scores.goods,), bads=(*scores.bads,))
    return card.replace(samples={"train": Performance(counts=counts)})


@pytest.mark.parametrize(
    "choose",
    [
        pytest.param(lambda rows: rows.sample(frac=1, random_state=0), id="shuffled"),
        pytest.param(lambda rows: rows[~rows.held], id="training"),
        pytest.param(lambda rows: rows[100:], id="some removed"),
        pytest.param(lambda rows: pd.concat([rows, rows[:100].assign(utilisation=0.5)]), id="some added"),
        pytest.param(lambda rows: pd.concat([rows, rows.assign(bad=np.nan)]), id="with unlabelled"),
    ],
)
def test_development_rows_get_no_status(card, rows, choose):
    result = sqlscore.validate(card, choose(rows), by="home")
    assert (result["in_sample"], statuses(result)) == (True, {None})
    assert "in-sample" in result.verdict
    assert "in-sample" in result.findings[0].text


def test_the_hold_out_alone_is_judged_however_large(card, rows):
    assert sqlscore.validate(card, rows[rows.held]).status
    rows = rows.assign(held=rows.index % 5 > 0)
    assert sqlscore.validate(sqlscore.fit(rows, target="bad", holdout_column="held"), rows[rows.held]).status


def test_new_outcomes_of_the_same_accounts_are_judged(card, rows):
    bad = np.random.default_rng(0).random(len(rows)) < sqlscore.score(card, rows).pd
    assert sqlscore.validate(card, rows.assign(bad=bad))["in_sample"] is False


def test_a_sample_named_in_sample_is_development_and_no_hold_out(card, rows):
    card = card.replace(samples={"train": card.samples["train"], "in-sample": card.samples["hold-out"]})
    for part in (rows, rows[rows.held]):
        result = sqlscore.validate(card, part)
        assert result.status is None
        assert result["development_auc"] == pytest.approx(card.samples["train"].auc)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("step", [0.01, 1, 25], ids=["sparse", "usual", "coarse"])
def test_fresh_samples_are_not_taken_for_development(loans_card, design, step):
    rng = np.random.default_rng(0)

    def sample():
        totals, bad, weights = draw(rng, design, size=8000)
        return ((totals + rng.random(len(totals))) // step).astype(int), bad, weights

    for _ in range(60):
        development = sample()
        card = with_training(loans_card, scores_of(*development))
        assert not in_sample_groups(card, {"all": scores_of(*sample())})
        assert in_sample_groups(card, {"all": scores_of(*development)})


def test_monitor_judges_only_the_periods_after_development(card, rows):
    later = rows[:500].assign(applied=pd.Timestamp("2026-06-01"), bad=lambda part: part.bad | (part.index % 4 == 0))
    result = sqlscore.monitor(card, pd.concat([rows, later]), by="applied", period="year")
    assert [row["status"] for row in result.rows("outcomes")] == [None, None, "red"]
    assert (result.status, result["in_sample"]) == ("red", False)


def test_drift_beside_in_sample_outcomes_still_raises_an_alarm(card, rows):
    later = rows.assign(applied=pd.Timestamp("2026-06-01"), bad=np.nan, utilisation=rows.utilisation + 0.5)
    result = sqlscore.monitor(card, pd.concat([rows, later]), by="applied", period="year")
    assert [row["status"] for row in result.rows("periods")] == [None, None, "red"]
    assert (result.status, result["in_sample"]) == ("red", True)


@pytest.mark.parametrize("command", [["validate"], ["monitor", "--fail-on", "amber"]], ids=["validate", "monitor"])
def test_every_output_says_in_sample_and_only_the_terminal_gives_hints(run, loans_card, loans_csv, tmp_path, command):
    loans_card.save(model := tmp_path / "model.json")
    shown = run(*command, model, loans_csv, "--report", tmp_path / "report.html")
    printed = run(*command, model, loans_csv, "--format", "json", "--report", tmp_path / "report.xlsx")
    assert (shown.status, printed.status) == (0, 0)
    assert (json.loads(printed.out)["status"], json.loads(printed.out)["in_sample"]) == (None, True)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    opening = page[page.index('<section id="verdict">') : page.index("<nav")]
    summary = list(openpyxl.load_workbook(tmp_path / "report.xlsx")["Summary"].values)
    assert 'class="status' not in opening
    assert not {label for label, _ in summary} & {"green", "amber", "red"}
    assert all("in-sample" in text for text in (shown.out, opening, str(summary)))
    for hint in ("--cutoff", "Run validate"):
        assert hint not in page + str(summary) + printed.out
        assert (hint in shown.out) == (command == ["validate"])

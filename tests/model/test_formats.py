"""Files saved by earlier releases must always open and score the same. Never rewrite a fixture."""

import json
from pathlib import Path

import pandas as pd
import pytest

import sqlscore
from sqlscore.model.file_format import FORMAT

FIXTURES = Path(__file__).parent.parent / "fixtures"
FORMAT_1, FORMAT_2 = FIXTURES / "format-1", FIXTURES / "format-2"


@pytest.mark.parametrize("name", ["woe", "fisher"])
@pytest.mark.parametrize("folder", [FORMAT_1, FORMAT_2], ids=["format 1", "format 2"])
def test_a_saved_model_scores_as_it_did(folder, name):
    expected = pd.read_csv(folder / f"{name}-scores.csv").fillna({"flags": ""})
    scored = sqlscore.score(folder / f"{name}.json", FORMAT_1 / "rows.csv", keep=[], points=True, reasons=2)
    pd.testing.assert_frame_equal(scored.fillna(""), expected.fillna(""), check_dtype=False, rtol=1e-12)


@pytest.mark.parametrize("name", ["woe", "fisher"])
def test_a_format_1_model_opens_whole(name, tmp_path):
    sqlscore.load(FORMAT_1 / f"{name}.json").save(tmp_path / "again.json")
    saved = json.loads((FORMAT_1 / f"{name}.json").read_text())
    again = json.loads((tmp_path / "again.json").read_text())
    assert set(saved.pop("notes", [])) <= {finding["message"] for finding in again.pop("findings")}
    assert again == saved | {"format": FORMAT}


def test_a_format_1_spec_still_gives_its_bins(loans_csv):
    card, saved = (
        sqlscore.fit(loans_csv, spec=FORMAT_1 / "spec.toml", max_p=0.157),
        sqlscore.load(FORMAT_1 / "woe.json"),
    )
    bins = [sqlscore.show(one)[["variable", "bin", "count", "bads"]] for one in (card, saved)]
    pd.testing.assert_frame_equal(*bins)


@pytest.mark.parametrize("name", ["woe", "fisher"])
def test_a_format_2_model_opens_whole(name, tmp_path):
    sqlscore.load(FORMAT_2 / f"{name}.json").save(tmp_path / "again.json")
    saved = json.loads((FORMAT_2 / f"{name}.json").read_text())
    assert json.loads((tmp_path / "again.json").read_text()) == saved | {"format": FORMAT}


def test_a_format_2_spec_still_gives_its_card(loans_csv):
    card = sqlscore.fit(loans_csv, spec=FORMAT_2 / "spec.toml")
    assert card.fingerprint == sqlscore.load(FORMAT_2 / "woe.json").fingerprint

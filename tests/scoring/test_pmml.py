import subprocess
import sys
from importlib.util import find_spec
from xml.etree import ElementTree

import pandas as pd
import pytest
from msgspec.structs import replace

import sqlscore
from sqlscore.scoring.proof.probes import probe_rows
from sqlscore.warehouse.dialects import find_dialect
from tests.scoring.handmade import CARDS, HARD, PLAIN, card_of, grouped, numeric

PMML = "{http://www.dmg.org/PMML-4_4}"
needs_jpmml = pytest.mark.skipif(not find_spec("jpmml_evaluator"), reason="jpmml_evaluator is not installed")
# In a process of its own, since Java stays in the one that loads it.
EVALUATE = """
import sys, pandas, jpmml_evaluator
for stem in sys.argv[1:]:
    evaluator = jpmml_evaluator.make_evaluator(f"{stem}.pmml", backend="jpype").verify()
    rows = pandas.read_pickle(f"{stem}.rows")
    evaluator.evaluateAll(rows.astype(object).where(rows.notna(), None)).to_pickle(f"{stem}.scored")
"""


def assert_jpmml_scores_alike(cases, folder):
    for name, (card, rows) in cases.items():
        (folder / f"{name}.pmml").write_text(sqlscore.export(card, as_="pmml"), encoding="utf-8")
        rows[[variable.name for variable in card.variables]].to_pickle(folder / f"{name}.rows")
    subprocess.run([sys.executable, "-c", EVALUATE, *cases], cwd=folder, check=True)
    for name, (card, rows) in cases.items():
        found = pd.read_pickle(folder / f"{name}.scored")
        expected = sqlscore.score(card, rows, keep=[], reasons=min(4, len(card.variables))).drop(columns="flags")
        assert found["pd"].tolist() == pytest.approx(expected.pop("pd").tolist(), rel=1e-11)
        for column in expected:
            assert found[column].fillna("").tolist() == expected[column].fillna("").tolist(), (name, column)


@needs_jpmml
def test_jpmml_scores_awkward_rows_as_score_does(tmp_path):
    tied = card_of(*(numeric(name, [0], [1, 3], 2, reference=200) for name in "bac"), cuts=[6], decimals=1)
    cards = CARDS | {"tied": tied}
    cases = {name: (card, pd.DataFrame(probe_rows(card, find_dialect("duckdb")))) for name, card in cards.items()}
    assert_jpmml_scores_alike(cases, tmp_path)


@needs_jpmml
def test_jpmml_scores_hmeq_as_score_does_by_every_kind_of_card(public_data, tmp_path):
    rows = pd.read_csv(public_data / "hmeq.csv")
    cards = {method: sqlscore.fit(rows, target="BAD", method=method) for method in ("woe", "logit", "fisher")}
    assert_jpmml_scores_alike({method: (card, rows) for method, card in cards.items()}, tmp_path)


def test_the_file_is_a_scorecard_with_reason_codes_and_its_text_intact():
    root = ElementTree.fromstring(sqlscore.export(HARD, as_="pmml").encode())
    assert root.find(f"{PMML}Scorecard").get("useReasonCodes") == "true"
    assert "Isn't {{ an }} owner" in [one.get("reasonCode") for one in root.iter(f"{PMML}Characteristic")]
    assert {"e\nf", "信用 <&>"} <= {one.get("value") for one in root.iter(f"{PMML}SimplePredicate")}


def test_every_kind_of_line_break_survives_in_a_category():
    text = "a\t\r\n\x85\u2028\u2029b"
    root = ElementTree.fromstring(sqlscore.export(card_of(grouped("x", {(text,): 1}, 0)), as_="pmml").encode())
    assert text in {one.get("value") for one in root.iter(f"{PMML}SimplePredicate")}


def test_a_bare_imported_card_gives_only_a_score():
    bare = sqlscore.Card(variables=tuple(replace(one, reference=None) for one in PLAIN.variables))
    root = ElementTree.fromstring(sqlscore.export(bare, as_="pmml").encode())
    assert [one.get("name") for one in root.iter(f"{PMML}OutputField")] == ["score"]


def test_text_that_xml_cannot_carry_is_refused():
    with pytest.raises(sqlscore.ModelError, match="XML cannot carry"):
        sqlscore.export(card_of(grouped("x", {("a\x01",): 1}, 0)), as_="pmml")

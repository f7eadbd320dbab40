"""verify and the check query pass on each engine, and fail when the deployed SQL is tampered with."""

import pandas as pd
import pyarrow as pa
import pytest

import sqlscore
from sqlscore.warehouse.dialects import find_dialect
from tests.engines.cards import CURVES, STEPS, for_views

connected = pytest.mark.engines(but=["googlesql"])


def tampered(sql, dialect, old, new):
    literal = find_dialect(dialect).literal
    assert literal(old) in sql
    return sql.replace(literal(old), literal(new))


@pytest.mark.parametrize("card", [STEPS, CURVES], ids=["steps", "curves"])
def test_the_check_query_gives_no_rows(warehouse, card):
    assert warehouse.query(sqlscore.export(card, dialect=warehouse.dialect, as_="check")) == []


@connected
def test_verify_passes_a_deployed_view_and_its_table(warehouse):
    card, _, table = for_views(warehouse)
    warehouse.query(sqlscore.export(card, dialect=warehouse.dialect, table=table, name="deployed", reasons=2))
    proof = sqlscore.verify(card, table, db=warehouse.db, view="deployed")
    assert (proof.mismatch_rows, proof.notes) == ([], [])


@connected
@pytest.mark.parametrize(("old", "new"), [(123456.789012345, 123456.79), ("cafe", "cafes")], ids=["cut", "literal"])
def test_verify_and_the_check_fail_on_a_tampered_view(warehouse, old, new):
    card, _, table = for_views(warehouse)
    name = f"tampered_{type(old).__name__}"
    options = {"dialect": warehouse.dialect, "table": table, "name": name}
    warehouse.query(tampered(sqlscore.export(card, **options), warehouse.dialect, old, new))
    assert not sqlscore.verify(card, db=warehouse.db, view=name).ok
    wrong = warehouse.query(sqlscore.export(card, as_="check", **options))
    assert {row["checked"] for row in wrong} == {name}


@connected
def test_verify_reads_every_row_of_a_deployed_table(warehouse, loans_card, loans):
    rows = pd.concat([loans] * 2).drop(columns="applied").assign(loan_id=range(10_000))
    table = warehouse.load("ledger", pa.Table.from_pandas(rows, preserve_index=False))
    edited = {"": "score", "_edited": "score + CASE WHEN loan_id = 9999 THEN 40 ELSE 0 END"}
    inputs = ", ".join(["loan_id", *(variable.name for variable in loans_card.variables)])
    sqlscore.score(loans_card, table, db=warehouse.db, into="book_scores")
    for suffix, score in edited.items():
        for name, kept, data in ((f"with_inputs{suffix}", inputs, None), (f"with_key{suffix}", "loan_id", table)):
            select = f"SELECT {kept}, {score} AS score, pd, rating FROM book_scores"
            warehouse.query(f"CREATE TABLE {name} {warehouse.table_options} AS {select}")
            proof = sqlscore.verify(loans_card, data, db=warehouse.db, view=name)
            assert proof.ok == (not suffix), name
            assert proof.checks.set_index("check").filter(like="every row", axis=0)["rows"].item() == 10_000


@connected
def test_verify_checks_the_table_behind_a_view_that_keeps_only_a_key(warehouse, loans_card, loans):
    rows = loans.drop(columns="applied")[:500]
    tables = {"sound": rows, "cents": rows.assign(income=rows["income"] * 100), "retyped": rows.astype({"income": str})}
    for name, frame in tables.items():
        table = warehouse.load(f"behind_{name}", pa.Table.from_pandas(frame))
        warehouse.query(sqlscore.export(loans_card, dialect=warehouse.dialect, table=table, keep=["loan_id"]))
        proof = sqlscore.verify(loans_card, db=warehouse.db, view=f"{table}_scored")
        assert list(proof.mismatches["column"]) == ([] if name == "sound" else ["income"])
    assert sqlscore.verify(loans_card, db=warehouse.db, view="behind_cents_scored", accept_shift=True).ok

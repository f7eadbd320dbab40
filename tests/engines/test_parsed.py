"""The dialects that no engine here can run, held to two independent parsers."""

import os
import re

import pytest
import sqlglot

import sqlscore
from sqlscore.warehouse.dialects import dialect_names, find_dialect
from tests.engines.cards import STEPS, card, groups, ranges, variable

PARSED = [name for name in dialect_names() if not find_dialect(name)["executed"]]
# Documented Oracle syntax that sqlfluff lacks, and its nearest stand-in.
ORACLE_GAPS = {"CROSS APPLY": "CROSS JOIN LATERAL", "CASE MOD(sqlscore_ranked_1, 1000)": "CASE one", " / ": " * "}
SMALL = card(
    variable("debt ratio", "number", ranges(-2.5, 0.1), curve=((0.1, 10), (0.7, 900))),
    variable("purpose", "text", groups("it's", "two\nlines", "кредит")),
    variable("owner", "boolean", groups("true", "false")),
    decimals=2,
)


def export(card, dialect, **options):
    sql = sqlscore.export(card, dialect=dialect, table="risk.loans", points=True, reasons=1, **options)
    return re.sub(r"(\de-?\d+)d\b", r"\1", sql)  # neither parser knows Oracle's suffix for a double


@pytest.mark.parametrize("form", ["view", "select", "table", "check"])
@pytest.mark.parametrize("dialect", PARSED)
def test_sqlglot_reads_each_form_as_one_statement(dialect, form):
    [statement] = sqlglot.parse(export(STEPS, dialect, as_=form), read=dialect)
    assert isinstance(statement, sqlglot.exp.Create | sqlglot.exp.Select)
    assert {one.name for one in STEPS.variables} <= {one.name for one in statement.find_all(sqlglot.exp.Identifier)}


@pytest.mark.skipif(not os.environ.get("SQLSCORE_ENGINES"), reason="runs with the servers, whose extra has sqlfluff")
@pytest.mark.parametrize(("form", "keep"), [("view", None), ("table", ["id"])])
@pytest.mark.parametrize("dialect", PARSED)
def test_sqlfluff_finds_no_syntax_error(dialect, form, keep):
    import sqlfluff

    keep = ["id"] if dialect == "redshift" else keep  # sqlfluff lacks its EXCLUDE, which sqlglot has
    sql = export(SMALL, dialect, as_=form, keep=keep)
    for gap, stand_in in ORACLE_GAPS.items() if dialect == "oracle" else ():
        sql = sql.replace(gap, stand_in)
    assert sqlfluff.parse(sql, dialect=dialect)["file"]

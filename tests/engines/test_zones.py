"""An instant's date is its own where its column keeps a zone, and otherwise UTC's, whatever the session's zone."""

from contextlib import contextmanager

import pytest

import sqlscore
from tests.engines.test_monitoring import book, card

# The first 80 loans are half an hour before February, and the other 120 half an hour into it.
TIMES = "CASE WHEN loan_id <= {last} THEN '2024-01-31 23:30:00{0}' ELSE '2024-02-01 00:30:00{0}' END"
UTC, LOCAL, AHEAD = (TIMES.replace("{0}", offset) for offset in ("+00:00", "", "+09:00"))
STANDARD = {"instant": f"CAST({UTC} AS TIMESTAMPTZ)", "wall": f"CAST({LOCAL} AS TIMESTAMP)", "written": AHEAD}
COLUMNS = {
    "duckdb": STANDARD,
    "postgres": STANDARD,
    "sqlite": {"wall": LOCAL, "written": AHEAD},
    "mysql": {"instant": f"CAST({LOCAL} AS DATETIME)", "wall": f"CAST({LOCAL} AS DATETIME)", "written": AHEAD},
    "clickhouse": {
        "instant": f"CAST(toUnixTimestamp({LOCAL}, 'UTC') AS Nullable(DateTime))",
        "precise": f"CAST(toUnixTimestamp({LOCAL}, 'UTC') AS DateTime64(3))",
        "zoned": f"CAST({LOCAL} AS DateTime('Asia/Seoul'))",
        "written": LOCAL,
    },
    "spark": {"instant": f"CAST({UTC} AS TIMESTAMP)", "wall": f"CAST({LOCAL} AS TIMESTAMP_NTZ)", "written": AHEAD},
}
SET_ZONE = {
    "duckdb": "SET TimeZone = '{name}'",
    "postgres": "SET TimeZone = '{name}'",
    "sqlite": "SELECT 1",
    "mysql": "SET time_zone = '{offset}'",
    "clickhouse": "SET session_timezone = '{name}'",
    "spark": "SET TIME ZONE '{name}'",
}


@contextmanager
def zone(warehouse, name, offset):
    def set_zone(name, offset):
        sql = SET_ZONE[warehouse.dialect].format(name=name, offset=offset)
        if warehouse.dialect == "duckdb":  # a cursor is a session apart
            warehouse.admin.execute(sql)
        else:
            warehouse.query(sql)

    set_zone(name, offset)
    try:
        yield
    finally:
        set_zone("UTC", "+00:00")


def timed(warehouse):
    if "timed" not in warehouse.loaded:
        loans = warehouse.load_once("timed", book()[:200])
        last = sorted(book()["loan_id"][:200].to_pylist())[79]
        columns = ", ".join(f"{sql.format(last=last)} AS {name}" for name, sql in COLUMNS[warehouse.dialect].items())
        warehouse.query(f"CREATE TABLE times {warehouse.table_options} AS SELECT t.*, {columns} FROM {loans} t")
        if warehouse.dialect == "mysql":
            with zone(warehouse, "UTC", "+00:00"):
                warehouse.query("ALTER TABLE times MODIFY instant TIMESTAMP NULL")
    return "times"


@pytest.mark.engines(but=["trino", "googlesql"])
@pytest.mark.parametrize(("name", "offset"), [("Asia/Tokyo", "+09:00"), ("America/Lima", "-05:00")])
def test_no_sessions_zone_moves_a_row_to_another_month(warehouse, name, offset):
    table, db, months = timed(warehouse), warehouse.admin, {"2024-01": 80, "2024-02": 120}
    with zone(warehouse, name, offset):
        for column in COLUMNS[warehouse.dialect]:
            periods = sqlscore.monitor(card(), table, db=db, by=column)["periods"]
            assert dict(zip(periods.period, periods.rows, strict=True)) == months, column
            options = {"dialect": warehouse.dialect, "table": table, "by": column, "period": "month"}
            warehouse.query("DROP VIEW IF EXISTS times_monitor")
            warehouse.query(sqlscore.export(card(), as_="monitor", **options))
            sql = "SELECT period, row_count FROM times_monitor"
            rows = db.execute(sql).fetchall() if warehouse.name == "duckdb" else map(dict.values, warehouse.query(sql))
            assert dict(map(tuple, rows)) == months, column
        column = next(iter(COLUMNS[warehouse.dialect]))
        fitted = sqlscore.fit(table, db=db, target="bad", date=column, holdout_from="2024-02-01", force=["income"])
        assert fitted.samples["hold-out"].counts.rows == 120

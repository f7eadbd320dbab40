"""sqlscore's side of each measurement. Libraries are imported before the clock starts; its own modules are not."""

import re
import tempfile
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import pandas as pd
from measure import TARGET, auc, each_row, serve, timed

import sqlscore

LIBRARIES = ("duckdb", "jinja2", "sqlglot")


def preload(libraries):
    for name in libraries:
        import_module(name)


def call(command, arguments, imports=(), **options):
    """Any public function."""
    preload(imports)
    with timed() as figures:
        result = getattr(sqlscore, command)(*arguments, **options)
    if command == "fit" and "hold-out" in result.samples:
        figures["auc"] = result.samples["hold-out"].auc
    return figures


def fit(data, test=None, frame=False, save=None, imports=(), **options):
    preload(imports)
    given = pd.read_parquet(data) if frame else data
    with timed() as figures:
        card = sqlscore.fit(given, target=TARGET, **options)
    if save:
        card.save(save)
    if test:
        with timed() as figures["scoring"]:  # straight after the fit, as the peers are timed
            risk = -sqlscore.score(card, test, keep=[])["score"].to_numpy(float)
        figures["auc"] = auc(test, risk)
    return figures | {"variables": len(card.variables), "fingerprint": card.fingerprint}


def score_rows(model, data):
    card = sqlscore.load(model)
    return each_row(lambda row: sqlscore.score(card, row), pd.read_parquet(data), as_dicts=True)


def logged(command, arguments, reads, **options):
    """`call`, with the statements that it logs, the scans in them of what `reads` names, and a server's rows."""
    from sqlscore.warehouse.servers.server import Server

    fetched, rows = [], Server.rows

    def counted(engine, sql):
        found = rows(engine, sql)
        fetched.append(len(found))
        return found

    with tempfile.NamedTemporaryFile("r") as log, patch.object(Server, "rows", counted):
        figures = call(command, arguments, log_sql=log.name, **options)
        statements = log.read().split(";\n\n")[:-1]
    scans = sum(one.count(reads) for one in statements if not re.search(r"^DESCRIBE|(LIMIT 0|1 = 0)$", one))
    return figures | {"statements": len(statements), "scans": scans, "fetched": sum(fetched)}


def load_postgres(db, data, table, key=False):
    import psycopg
    import pyarrow.parquet as pq

    from tests.engines.warehouses import Postgres, Warehouse

    class Plain(Postgres):
        """No roles, and the server's own collation."""

        types = Postgres.types | {"string": "TEXT", "int32": "INTEGER", "int8": "SMALLINT"}
        __init__ = Warehouse.__init__

    rows = pq.read_table(data)
    with psycopg.connect(db, autocommit=True) as admin:
        server = Plain("postgres", None, admin, db)
        server.load(table, rows.append_column("id", [range(len(rows))]) if key else rows)
        server.query(f"VACUUM {table}")
    return {}


def plain_case(variable):
    """A variable's points as a person would write them, with no care for NaN, blanks or letter case."""
    name, bins = variable.name, variable.bins
    arms = [f"WHEN {name} IS NULL THEN {bins[variable.missing_index].points}"]
    if variable.has_ranges:
        *lower, last = (one for one in bins if one.kind == "range")
        arms += [f"WHEN {name} < {one.high} THEN {one.points}" for one in lower]
    else:
        *lower, last = bins
        arms += [f"WHEN {name} IN ({repr(list(one.values))[1:-1]}) THEN {one.points}" for one in lower if one.values]
    return f"CASE {' '.join(arms)} ELSE {last.points} END"


def create_views(db, model, table):
    import psycopg

    card = sqlscore.load(model)
    total = " + ".join(map(plain_case, card.variables))
    with psycopg.connect(db) as admin:
        admin.execute(f"CREATE UNIQUE INDEX by_id ON {table} (id)")
        admin.execute(sqlscore.export(card, dialect="postgres", table=table, name="exported"))
        admin.execute(f"CREATE VIEW by_hand AS SELECT *, {total} AS score FROM {table}")
    return {}


def query(db, sql):
    import psycopg

    with psycopg.connect(db) as connection, timed() as figures:
        figures["result"] = str(connection.execute(sql).fetchall())
    return figures


def fit_spark(files):
    """A fit of each file in one session, in order, with its jobs."""
    from tests.engines.servers import spark

    with ExitStack() as stack:
        session, _ = stack.enter_context(spark(Path(stack.enter_context(tempfile.TemporaryDirectory()))))
        tracker, fits = session.sparkContext.statusTracker(), []
        for file in files:
            session.read.parquet(file).createOrReplaceTempView("loans")
            before = max(tracker.getJobIdsForGroup())
            figures = fit("loans", db=session, holdout=0)
            fits.append(figures | {"jobs": max(tracker.getJobIdsForGroup()) - before})
    return {"fits": fits}


if __name__ == "__main__":
    preload(LIBRARIES)
    serve(globals())

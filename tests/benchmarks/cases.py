"""The cases. Sizes in their names are those at --scale 1. "Theirs" is optbinning unless a name says "against"."""

import os
import re
import sys
import tempfile
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import get_args

from bench import TEST_SEED, report, spawn

import sqlscore
from sqlscore.model.spec import Method, Resample

MILLION = 1_000_000
LONG, WIDE, MIDDLING = (MILLION, 50), (100_000, 500), (200_000, 30)
HEAVY = {"duckdb", "matplotlib", "numpy", "pandas", "pyarrow", "scipy", "sklearn", "sqlglot"}
STATISTICS = ["scipy.stats"]
RESAMPLERS_IMPORT = {"mwmote": ["scipy.cluster.hierarchy"], "borderline-1": ["imblearn"], "borderline-2": ["imblearn"]}
GMSC = {"target": "SeriousDlqin2yrs", "special": [96, 98]}


def long_fit(b):
    return b.ours("fit", **b.pair(*LONG), holdout=0)


def long_optbinning(b):
    return b.theirs("fit_optbinning", **b.pair(*LONG), one_row=True)


def no_lower_auc(ours, theirs):
    return {"no lower AUC": ours["auc"] >= theirs["auc"]}


def parquet(b):
    ours, theirs = long_fit(b), long_optbinning(b)
    checks = {"a quarter of the memory": ours["peak_mb"] <= theirs["peak_mb"] / 4} | no_lower_auc(ours, theirs)
    report("Fit 1M x 50, Parquet", ours, theirs, faster=20, checks=checks)
    report("The same against assembled", ours, b.theirs("fit_assembled", **b.pair(*LONG)), faster=1)
    report("With the hold-out, against without", b.ours("fit", **b.pair(*LONG)), ours, within=1.2)


def csv(b):
    files = b.pair(*LONG) | {"data": b.file(*LONG, form="csv")}
    ours, theirs = b.ours("fit", **files, holdout=0), b.theirs("fit_optbinning", **files)
    scans = b.ours("logged", once=True, command="fit", arguments=[files["data"], "bad"], reads=files["data"])["scans"]
    checks = {"parsed once": scans == 1} | no_lower_auc(ours, theirs)
    report("Fit 1M x 50, CSV", ours, theirs, faster=10, checks=checks, note=f"scans of the file: {scans}")


def frame(b):
    files = b.pair(*LONG) | {"frame": True}
    ours, theirs = b.ours("fit", **files, holdout=0), b.theirs("fit_optbinning", **files)
    report("Fit 1M x 50, DataFrame", ours, theirs, faster=10, checks=no_lower_auc(ours, theirs))


def wide(b):
    files = b.pair(*WIDE)
    theirs = b.theirs("fit_optbinning", **files)
    report("Fit 100,000 x 500", b.ours("fit", **files, holdout=0), theirs, faster=10)
    ours = b.ours("fit", once=True, **files, holdout=0, max_variables=theirs["variables"])
    report("The same, allowed as many variables", ours, theirs, checks=no_lower_auc(ours, theirs))


def small(b):
    data, model = b.file(1000, 20), b.output("small.json")
    ours = b.cli("fit", data, "--target", "bad", "-o", model)
    report("Fit 1,000 x 20, whole process", ours, b.theirs("fit_optbinning", whole=True, data=data), faster=4)
    export = ["export", model, "--dialect", "postgres", "--table", "loans"]
    for arguments, goal, barred in (
        (["--help"], "no heavy library", HEAVY),
        (export, "no pandas or scikit-learn", {"pandas", "sklearn"}),
    ):
        imports = spawn(sys.executable, "-X", "importtime", "-m", "sqlscore", *arguments)["err"]
        loaded = HEAVY & set(re.findall(r"\| +(\w+)", imports))
        note = f"loads {', '.join(sorted(loaded)) or 'none'}"
        report(f"CLI {arguments[0]}", b.cli(*arguments), checks={goal: not loaded & barred}, note=note)


def scoring(b):
    model, test = b.model(*LONG), b.file(*LONG, TEST_SEED)

    def run(command, data=test, **options):
        return b.ours("call", command=command, arguments=[model, data], **options)

    plain, theirs = run("score", keep=[]), long_optbinning(b)
    report("Score 1M", long_fit(b)["scoring"], theirs["scoring"], faster=5)
    report("With the batch check, against without", plain, run("score", keep=[], accept_shift=True), within=1.15)
    report("With four reasons, against without", run("score", keep=[], reasons=4), plain, within=3)
    report("Validate 1M, against scoring", run("validate", imports=STATISTICS), plain, within=3)
    report("Score one row, repeatedly", b.ours("score_rows", model=model, data=test), theirs["row"], faster=30)
    fewer = b.file(MILLION // 4, 50, TEST_SEED)
    large, little = (b.cli("score", model, data, "-o", b.output("scored.parquet")) for data in (test, fewer))
    checks = {"memory within 1.25x": large["peak_mb"] <= 1.25 * little["peak_mb"]}
    report("CLI score, file to file, 1M against 250,000", large, little, checks=checks)
    larger = b.cli("score", model, b.file(4 * MILLION, 50, TEST_SEED), "-o", b.output("scored.parquet"))
    checks = {"memory within 1.25x": larger["peak_mb"] <= 1.25 * large["peak_mb"]}
    report("The same, 4M against 1M", larger, large, checks=checks)


def gmsc(b):
    data = b.output("gmsc.csv")
    with (Path(os.environ["SQLSCORE_DATA"]) / "gmsc.csv").open() as lines:
        Path(data).write_text("".join(islice(lines, 1 + b.rows(150_000))))
    given = GMSC | {"arguments": [data]}
    nine = {"none": ["logit"]} | dict.fromkeys(("over", "under", "both", "smote"), ("logit", "woe"))
    flags = [data, "--target", GMSC["target"], *(f"--special={code}" for code in GMSC["special"])]
    for name, command, options, fits, note in (
        ("smote", "fit", {"resample": "smote"}, {"smote": ["woe"]}, "own hold-outs"),
        ("compare", "compare", {}, nine, "ours fits those nine and plain woe"),
    ):
        ours, theirs = b.ours("call", command=command, **options, **given), {"data": data, "fits": fits} | GMSC
        case = f"{name} on gmsc, against imbalanced-learn and optbinning"
        report(case, ours, b.theirs("resampled", **theirs), faster=5, note=note)
        whole = b.cli(command, *flags, *(["--resample=smote", "-o", b.output("gmsc.json")] if options else []))
        report("The same, whole process", whole, b.theirs("resampled", whole=True, **theirs), faster=5)


def against_woe(b, name, command, *arguments, **options):
    def run():
        plain = b.ours("call", command="fit", arguments=[b.file(*MIDDLING), "bad"])
        ours = b.ours("call", command=command, arguments=arguments, **options)
        report(f"{name}, against woe, 200,000 x 30", ours, plain, within=3)

    b.attempt(name, run)


def methods(b):
    data = b.file(*MIDDLING)
    for method in (name for name in get_args(Method) if name != "woe"):
        against_woe(b, f"--method {method}", "fit", data, "bad", method=method, imports=STATISTICS)
    against_woe(b, "--recipe textbook", "fit", data, "bad", recipe="textbook")
    against_woe(b, "--stepwise", "fit", data, "bad", stepwise=True)
    against_woe(b, "--rejects", "fit", data, "bad", rejects=b.file(50_000, 30, TEST_SEED))


def resamplers(b):
    for name in (name for name in get_args(Resample) if name != "none"):
        imports = RESAMPLERS_IMPORT.get(name, [])
        against_woe(b, f"--resample {name}", "fit", b.file(*MIDDLING), "bad", resample=name, imports=imports)


def commands(b):
    data, model, table = b.file(*MIDDLING), b.model(*MIDDLING), b.output("card.csv")
    Path(table).write_text(b.cli("show", model, "--format", "csv", once=True)["out"])
    for command, arguments, options in (
        ("bin", [data, "bad"], {}),
        ("init", [data, "bad"], {}),
        ("refit", [model, data], {}),
        ("calibrate", [model, 0.05], {}),
        ("import_card", [table], {"data": data, "target": "bad"}),
        ("show", [model], {}),
        ("score", [model, data], {}),
        ("export", [model], {"dialect": "postgres", "table": "loans"}),
        ("verify", [model, data], {}),
        ("validate", [model, data], {"imports": STATISTICS}),
        ("report", [model, b.output("report.html")], {"imports": [*STATISTICS, "matplotlib.figure"]}),
        ("compare", [data, "bad"], {}),
    ):
        against_woe(b, command, command, *arguments, **options)


def monitor(b):
    data = b.file(*MIDDLING, TEST_SEED, months=24)
    options = {"by": "applied", "period": "month", "imports": STATISTICS}
    ours = b.ours("logged", command="monitor", arguments=[b.model(*MIDDLING), data], reads=data, **options)
    plain = b.ours("call", command="fit", arguments=[b.file(*MIDDLING), "bad"])
    checks, note = {"one or two scans": 1 <= ours["scans"] <= 2}, f"{ours['scans']} scans"
    report("monitor over 24 months, against woe, 200,000 x 30", ours, plain, within=3, checks=checks, note=note)


def cli(b):
    data, model = b.file(*MIDDLING), b.model(*MIDDLING)
    fit = ["fit", data, "--target", "bad", "-o", b.output("cli.json")]

    def run(name, *arguments):
        report(f"CLI {name}, against CLI fit, 200,000 x 30", b.cli(*arguments), b.cli(*fit), within=3)

    for name, arguments in {
        "bin": ["bin", data, "--target", "bad"],
        "score": ["score", model, data, "-o", b.output("scored.csv")],
        "validate": ["validate", model, data],
        "monitor": ["monitor", model, b.file(*MIDDLING, TEST_SEED, months=24), "--by", "applied", "--period", "month"],
        "fit --report": [*fit, "--report", b.output("cli.html")],
    }.items():
        b.attempt(f"CLI {name}", run, name, *arguments)


def long_resampled(b):
    plain = b.ours("fit", **b.pair(*LONG))
    for name in ("fisher-under", "smote"):
        ours = b.ours("fit", once=True, **b.pair(*LONG), resample=name)
        checks = {"under 2 GB": ours["peak_mb"] < 2000}
        report(f"--resample {name}, against woe, 1M x 50", ours, plain, within=3, checks=checks)


def ten_million(b):
    ours = b.ours("fit", data=b.file(10 * MILLION, 50), test=b.file(*LONG, TEST_SEED), holdout=0)
    report("Fit 10M x 50, against 1M", ours, long_fit(b), within=11, checks={"under 1 GB": ours["peak_mb"] < 1000})


def fifty_million(b):
    fit = ["fit", b.file(50 * MILLION, 20), "--target", "bad", "-o"]
    models = b.output("limited.json"), b.output("free.json")
    limited, free = b.cli(*fit, models[0], "--memory-limit", "2GB", once=True), b.cli(*fit, models[1], once=True)
    checks = {
        "under 2 GB": limited["peak_mb"] * 2**20 < 2e9,
        "the same card": len({sqlscore.load(model).fingerprint for model in models}) == 1,
    }
    report("CLI fit 50M x 20, --memory-limit 2GB against none", limited, free, checks=checks)


@contextmanager
def postgres():
    from tests.engines import servers

    with tempfile.TemporaryDirectory() as folder, servers.postgres(Path(folder)) as (admin, url):
        admin.execute("CREATE ROLE reader")  # loading a table grants it to this role
        yield url


def postgres_fit(b):
    with postgres() as db:
        fits = []
        for table, rows in (("fewer_loans", MILLION // 10), ("all_loans", MILLION)):
            b.ours("load_postgres", once=True, db=db, data=b.file(rows, 50), table=table)
            options = {"db": db, "holdout": 0, "imports": ["sqlalchemy", "psycopg"]}
            fits.append(b.ours("logged", once=True, command="fit", arguments=[table, "bad"], reads=table, **options))
        theirs = b.theirs("fit_optbinning", data="SELECT * FROM all_loans", db=db)
    fewer, ours = fits
    checks = {
        "client under 300 MB": ours["peak_mb"] < 300,
        "rows fetched grow by under half": ours["fetched"] < 1.5 * fewer["fetched"],
    }
    note = "{statements} statements, {scans} scans, {fetched} rows fetched".format
    notes = f"{note(**ours)}; on a tenth of the rows, {note(**fewer)}"
    report("Fit 1M x 50 in PostgreSQL, against read_sql and optbinning", ours, theirs, 2, checks=checks, note=notes)


def postgres_view(b):
    with postgres() as db:
        b.ours("load_postgres", once=True, db=db, data=b.file(*LONG, TEST_SEED), table="loans", key=True)
        b.ours("create_views", once=True, db=db, model=b.model(*LONG), table="loans")
        ours, theirs = (b.ours("query", db=db, sql=f"SELECT sum(score) FROM {one}") for one in ("exported", "by_hand"))
        checks = {"the same total": ours["result"] == theirs["result"]}
        report("PostgreSQL view, 1M scores, against a plain sum of CASEs", ours, theirs, within=1.3, checks=checks)
        every = b.ours("query", db=db, sql="SELECT sum(score), sum(pd), max(rating), count(flags) FROM exported")
        report("The same, with pd, rating and flags", every, theirs)
        look_up = "SELECT * FROM exported WHERE id = 7"
        plan = b.ours("query", once=True, db=db, sql=f"EXPLAIN {look_up}")["result"]
        checks = {"uses the index": "using by_id" in plan and "Seq Scan" not in plan}
        report("A look-up by key through the view", b.ours("query", db=db, sql=look_up), checks=checks)


def spark(b):
    fewer, ours = b.ours("fit_spark", once=True, files=[b.file(MILLION // 10, 50), b.file(*LONG)])["fits"]
    duckdb = long_fit(b)
    checks = {
        "jobs do not grow": ours["jobs"] <= fewer["jobs"],
        "the same card": ours["fingerprint"] == duckdb["fingerprint"],
    }
    note = f"{ours['jobs']} jobs; {fewer['jobs']} on a tenth of the rows, fitted first; memory is Python's alone"
    report("Fit 1M x 50 on Spark, against DuckDB", ours, duckdb, checks=checks, note=note)


GROUPS = {
    "peers": [parquet, csv, frame, wide, small, scoring, gmsc],
    "corners": [methods, resamplers, commands, monitor, cli],
    "big": [long_resampled, ten_million, fifty_million],
    "servers": [postgres_fit, postgres_view, spark],
}

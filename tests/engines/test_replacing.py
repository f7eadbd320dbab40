"""score --into --replace on tables that have more than rows."""

import pytest

import sqlscore
from tests.engines.test_monitoring import book, card

keeping = pytest.mark.engines("duckdb", "sqlite", "postgres", "mariadb", "mysql")
postgres = pytest.mark.engines("postgres")
COLUMNS = "loan_id BIGINT, score INTEGER, pd DOUBLE PRECISION, rating VARCHAR(20), flags VARCHAR(200)"
OLD = [{"loan_id": -1}]


def create(warehouse, name, columns=COLUMNS, options=""):
    warehouse.query(f"CREATE TABLE {name} ({columns}) {options}")
    change(warehouse, f"INSERT INTO {name} (loan_id, score) VALUES (-1, 1)")


def change(warehouse, sql):
    warehouse.query(sql)
    warehouse.admin.commit()


def replace(warehouse, name, source=None, db=None, **options):
    source = source or warehouse.load_once("to_replace", book()[:200])
    options = {"keep": ["loan_id"]} | options
    sqlscore.score(card(), source, db=db or warehouse.db, into=name, replace=True, **options)


def ids(warehouse, name):
    return warehouse.query(f"SELECT loan_id FROM {name}")


def assert_scored(warehouse, name):
    expected = sqlscore.score(card(), book()[:200]).sort_values("loan_id")
    rows = warehouse.query(f"SELECT score, pd FROM {name} ORDER BY loan_id")
    assert [row["score"] for row in rows] == expected.score.tolist()
    assert [row["pd"] for row in rows] == pytest.approx(expected.pd.tolist(), rel=1e-11)
    assert not [table for table in warehouse.tables() if table.startswith("sqlscore")]


@keeping
def test_a_key_outlives_the_rows_whatever_the_order_of_columns(warehouse):
    create(warehouse, "with_primary_key", ", ".join(COLUMNS.split(", ")[::-1]) + " PRIMARY KEY")
    for _ in range(2):
        replace(warehouse, "with_primary_key")
        assert_scored(warehouse, "with_primary_key")
    with pytest.raises(Exception, match=r"(?i)duplicate|unique"):
        warehouse.query("INSERT INTO with_primary_key SELECT * FROM with_primary_key")
    if warehouse.name == "sqlite":
        warehouse.admin.rollback()


@keeping
def test_a_failed_constraint_leaves_the_old_rows(warehouse):
    create(warehouse, "checked", f"{COLUMNS}, CHECK (score < 10)")
    with pytest.raises(sqlscore.DatabaseError, match=r"(?i)constraint"):
        replace(warehouse, "checked")
    assert ids(warehouse, "checked") == OLD
    assert not [table for table in warehouse.tables() if table.startswith("sqlscore")]


@keeping
@pytest.mark.parametrize(
    ("feature", "sql"),
    [("indexes", "CREATE INDEX by_score ON {0} (score)"), ("views", "CREATE VIEW over_{0} AS SELECT flags FROM {0}")],
)
def test_other_columns_are_refused_and_each_remedy_works(warehouse, feature, sql):
    name = f"with_{feature}"
    create(warehouse, name)
    warehouse.query(sql.format(name))
    with pytest.raises(sqlscore.DataError, match=f"{feature}.*lacks 'reason_1'"):
        replace(warehouse, name, reasons=1)
    assert ids(warehouse, name) == OLD
    replace(warehouse, f"{name}_2", reasons=1)
    warehouse.query(f"ALTER TABLE {name} ADD COLUMN reason_1 TEXT")
    replace(warehouse, name, reasons=1)
    assert_scored(warehouse, name)
    with pytest.raises(sqlscore.DataError, match="the scores have no 'reason_1'"):
        replace(warehouse, name)
    warehouse.query(f"DROP VIEW IF EXISTS over_{name}")
    warehouse.query(f"DROP TABLE {name}")
    replace(warehouse, name)
    replace(warehouse, name, points=True)  # a plain table takes any columns
    assert_scored(warehouse, name)


@pytest.mark.engines("duckdb", "postgres", "mariadb", "mysql")
def test_a_type_that_would_round_is_refused(warehouse):
    create(warehouse, "rounding", COLUMNS.replace("DOUBLE PRECISION", "DECIMAL(3,2)") + ", PRIMARY KEY (loan_id)")
    with pytest.raises(sqlscore.DataError, match=r"(?i)'pd' is .*, not double"):
        replace(warehouse, "rounding")
    assert ids(warehouse, "rounding") == OLD


@keeping
def test_rows_that_foreign_keys_refer_to_stay(warehouse):
    create(warehouse, "referred", f"{COLUMNS}, PRIMARY KEY (loan_id)")
    cascade = "" if warehouse.name == "duckdb" else "ON DELETE CASCADE"
    warehouse.query(f"CREATE TABLE offers (id BIGINT, FOREIGN KEY (id) REFERENCES referred (loan_id) {cascade})")
    with pytest.raises(sqlscore.DataError, match="foreign keys"):
        replace(warehouse, "referred")
    warehouse.query("DROP TABLE offers")
    replace(warehouse, "referred")
    assert_scored(warehouse, "referred")


@keeping
def test_a_table_may_be_scored_again_through_a_view_of_it(warehouse):
    names = book().column_names
    replace(warehouse, "rescored", keep=names)
    warehouse.query(f"CREATE VIEW its_inputs AS SELECT {', '.join(map(warehouse.ident, names))} FROM rescored")
    replace(warehouse, "rescored", source="its_inputs", keep=names)
    assert_scored(warehouse, "rescored")
    with pytest.raises(sqlscore.SqlscoreError, match=r"(?i)view"):
        replace(warehouse, "its_inputs")


@postgres
def test_partitions_policies_and_grants_stay(warehouse):
    warehouse.query(f"""
        CREATE TABLE parted ({COLUMNS}) PARTITION BY HASH (loan_id);
        CREATE TABLE parted_0 PARTITION OF parted FOR VALUES WITH (MODULUS 1, REMAINDER 0);
        ALTER TABLE parted ENABLE ROW LEVEL SECURITY;
        CREATE POLICY even ON parted USING (loan_id % 2 = 0);
        GRANT SELECT ON parted TO reader""")
    for name in ("parted", "parted_0"):
        replace(warehouse, name)
        assert_scored(warehouse, "parted_0")
        assert warehouse.query("SELECT COUNT(*) AS n FROM parted") == [{"n": 200}]
    with warehouse.connect() as connection:
        connection.execute("SET ROLE reader")
        assert connection.execute("SELECT COUNT(*) FROM parted").fetchone() == (100,)


@postgres
def test_a_role_that_sees_only_some_rows_is_refused(warehouse):
    create(warehouse, "guarded")
    warehouse.load_once("to_replace", book()[:200])
    warehouse.query("""
        CREATE ROLE writer LOGIN PASSWORD 'open-sesame';
        GRANT CONNECT ON DATABASE postgres TO writer; GRANT CREATE ON SCHEMA public TO writer;
        GRANT SELECT, INSERT, DELETE ON guarded, to_replace TO writer;
        ALTER TABLE guarded ENABLE ROW LEVEL SECURITY; CREATE POLICY positive ON guarded USING (loan_id > 0)""")
    writer = warehouse.reader.replace("//reader:", "//writer:")
    with pytest.raises(sqlscore.DataError, match="role that bypasses it"):
        replace(warehouse, "guarded", db=writer)
    warehouse.query("ALTER ROLE writer BYPASSRLS")
    replace(warehouse, "guarded", db=writer)
    assert_scored(warehouse, "guarded")


@postgres
def test_a_child_is_refilled_and_its_parent_refused(warehouse):
    create(warehouse, "elder")
    warehouse.query("CREATE TABLE heir () INHERITS (elder)")
    with pytest.raises(sqlscore.DataError, match="inherit from it"):
        replace(warehouse, "elder")
    replace(warehouse, "heir")
    assert len(ids(warehouse, "elder")) == 201


@postgres
def test_a_rule_that_keeps_old_rows_is_noticed(warehouse):
    create(warehouse, "ruled")
    warehouse.query("CREATE RULE keep AS ON DELETE TO ruled DO INSTEAD NOTHING")
    with pytest.raises(sqlscore.DataError, match="kept old rows"):
        replace(warehouse, "ruled")
    assert ids(warehouse, "ruled") == OLD
    warehouse.query("DROP RULE keep ON ruled")
    replace(warehouse, "ruled")
    assert_scored(warehouse, "ruled")


@pytest.mark.engines("mariadb", "mysql")
def test_a_table_without_transactions_is_refused(warehouse):
    create(warehouse, "untransacted", f"{COLUMNS}, PRIMARY KEY (loan_id)", "ENGINE = MyISAM")
    with pytest.raises(sqlscore.DataError, match="InnoDB"):
        replace(warehouse, "untransacted")
    warehouse.query("ALTER TABLE untransacted ENGINE = InnoDB")
    replace(warehouse, "untransacted")
    assert_scored(warehouse, "untransacted")


@pytest.mark.engines("duckdb")
def test_a_callers_transaction_decides(warehouse):
    create(warehouse, "undecided", f"{COLUMNS}, PRIMARY KEY (loan_id)")
    warehouse.load_once("to_replace", book()[:200])
    warehouse.admin.begin()
    replace(warehouse, "undecided")
    warehouse.admin.rollback()
    assert ids(warehouse, "undecided") == OLD

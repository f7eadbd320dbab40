"""Options are fields of frozen structs. Python's keywords, spec keys and command-line flags all come from them."""

from typing import Annotated, Any, Literal

from msgspec import Meta, inspect

from sqlscore.model.records import Frozen

Number = Annotated[float, Meta(ge=-1e308, le=1e308)]  # what SQL takes as finite
Value = bool | Number | str
Share = Annotated[float, Meta(ge=0, le=1)]
Rate = Annotated[float, Meta(gt=0, lt=1)]
Positive = Annotated[float, Meta(gt=0, le=1e12)]
Amount = Annotated[float, Meta(ge=0, le=1e9)]
Count = Annotated[int, Meta(ge=1, le=10**12)]
Score = Annotated[float, Meta(ge=-1e9, le=1e9)]
Decimals = Annotated[int, Meta(ge=0, le=6)]


def doc(description: str) -> Meta:
    return Meta(description=description)


def fields_of(struct: type[Frozen]) -> list[inspect.Field]:
    """The options that a struct declares: first those of the class itself, then those that it inherits."""
    info = inspect.type_info(struct)
    assert isinstance(info, inspect.StructType)
    return sorted(info.fields, key=lambda field: field.name not in struct.__annotations__)


def describe(field: inspect.Field) -> str:
    """The description that `doc` gave an option."""
    assert isinstance(field.type, inspect.Metadata), f"{field.name} has no description"
    return (field.type.extra_json_schema or {})["description"]


class Reading(Frozen, frozen=True, kw_only=True):
    """How to read a file, where that cannot be told from the file."""

    sep: Annotated[str | None, doc("Field separator of a text file.")] = None
    decimal: Annotated[Literal[".", ","] | None, doc("Decimal mark of numbers written as text.")] = None
    percent: Annotated[Literal["number", "fraction"] | None, doc("Read 83.7% as the number 83.7, or as 0.837.")] = None
    encoding: Annotated[str | None, doc("Encoding of a text file, such as cp1252.")] = None
    header: Annotated[bool, doc("Whether the file has a row of column names.")] = True
    skip: Annotated[Annotated[int, Meta(ge=0, le=10**6)] | None, doc("Lines above the header.")] = None
    sheet: Annotated[str | None, doc("Sheet of a workbook.")] = None
    date_format: Annotated[str | None, doc("Spelling of dates written as text, such as %d/%m/%Y.")] = None


class Access(Frozen, frozen=True, kw_only=True):
    """Where the work runs. None of it is ever saved or read from a spec: `db` may hold a password."""

    db: Annotated[Any, doc("A DuckDB file or a SQLAlchemy URL; DATA is then a table or a SELECT.")] = None
    log_sql: Annotated[str | None, doc("Record every SQL statement in this file.")] = None
    threads: Annotated[Annotated[int, Meta(ge=1, le=1024)] | None, doc("Threads for DuckDB and NumPy.")] = None
    memory_limit: Annotated[str | None, doc("Memory for the whole process, such as 2GB.")] = None


class Output(Frozen, frozen=True, kw_only=True):
    """The columns that scoring gives beside score, pd, rating and flags."""

    keep: Annotated[tuple[str, ...] | None, doc("Pass only this input column through.")] = None
    points: Annotated[bool, doc("Add each variable's points.")] = False
    reasons: Annotated[int, Meta(ge=0, le=20), doc("Add this many adverse-action reasons.")] = 0


class Batch(Frozen, frozen=True, kw_only=True):
    """The check that a batch looks like the training rows."""

    accept_shift: Annotated[bool, doc("Go on with a batch that looks unlike the training rows.")] = False


class Stability(Frozen, frozen=True, kw_only=True):
    """How later rows are grouped and compared with development's: by validate, monitor and the monitoring view."""

    by: Annotated[str | None, doc("Check each value or period of this column separately.")] = None
    period: Annotated[Literal["month", "quarter", "year"] | None, doc("Group the dates of --by into this period.")] = (
        None
    )
    weight: Annotated[str | None, doc("A column of sampling weights, for the checks.")] = None
    psi_amber: Annotated[Positive, doc("A PSI from here up is amber, unless chance explains it.")] = 0.1
    psi_red: Annotated[Positive, doc("A PSI from here up is red, unless chance explains it.")] = 0.25
    psi_chance: Annotated[
        float, Meta(gt=0, le=1), doc("Chance of a false PSI alarm in a period; 1 judges by PSI alone.")
    ] = 0.001

    def __post_init__(self) -> None:
        if self.period and not self.by:
            raise ValueError("period needs by, the column of dates")
        if self.psi_amber > self.psi_red:
            raise ValueError("psi_amber is above psi_red")


class Export(Stability, frozen=True, kw_only=True):
    """What to write for deployment."""

    dialect: Annotated[str, doc("The SQL dialect, such as postgres, mysql, trino, spark or bigquery.")] = "duckdb"
    table: Annotated[str | None, doc("The table or SELECT that the SQL reads.")] = None
    as_: Annotated[
        Literal["view", "select", "table", "dbt", "check", "monitor", "pmml", "woe", "correlation", "ratings"],
        doc("What to write."),
    ] = "view"
    name: Annotated[str | None, doc("The view or table to create; by default TABLE_scored.")] = None
    owner_rights: Annotated[bool, doc("Let a view read with its owner's rights and row policies.")] = False


class Proof(Batch, frozen=True, kw_only=True):
    """What to prove, beyond the card's own SQL."""

    view: Annotated[str | None, doc("Also check this deployed view or table.")] = None
    sample: Annotated[int, Meta(ge=1, le=10**7), doc("Real rows to fetch and score in Python too.")] = 5000
    rows_only: Annotated[bool, doc("Check the rows of --view, and not its SQL.")] = False


class Rounding(Frozen, frozen=True, kw_only=True):
    """How exactly an imported card's points are kept."""

    decimals: Annotated[Decimals | None, doc("Round points to this many decimals; else as written, up to 4.")] = None

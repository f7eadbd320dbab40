"""Each command names its options, calls one public function and prints."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import sqlscore
from sqlscore.cli.declaring import Commands, flags, option
from sqlscore.cli.outputs import print_scores, save_keeping_earlier
from sqlscore.cli.printing import print_rows
from sqlscore.cli.summaries import print_checks, print_comparison, print_fit, print_imported, print_proof
from sqlscore.errors import DataError
from sqlscore.model.bins import printable
from sqlscore.model.card import Card
from sqlscore.model.checks import Monitoring, Validation
from sqlscore.model.disk import write_text
from sqlscore.model.options import Access, Batch, Export, Output, Proof, Reading, Rounding
from sqlscore.model.parts import PARTS, part_rows
from sqlscore.model.spec import Comparing, Spec

if TYPE_CHECKING:
    from sqlscore.validation.result import Result


def _report_path(_context: click.Context, _option: click.Parameter, path: str | None) -> str | None:
    if path is not None and not path.lower().endswith((".html", ".htm", ".xlsx")):
        raise click.BadParameter("end its name with .html or .xlsx.")
    return path


def _output(description: str, default: str | None = None) -> click.Option:
    return option("-o --output", description, metavar="FILE", default=default, show_default=True)


MODEL, DATA = click.Argument(["model"]), click.Argument(["data"])
SPEC = option("--spec", "A TOML spec; options overrule it.", metavar="FILE")
FORMAT = option("--format form", "How to print.", type=click.Choice(["table", "csv", "json"]), default="table")
REPORT = option("--report", "Write a report: .html or .xlsx.", metavar="FILE", callback=_report_path)
PART = option("--part", "Print this table alone; the summary ends with their names.", metavar="TABLE")
SAVE = _output("Where to save the model.", "model.json")
REJECTS = option("--rejects", "Declined applications, whose outcomes are inferred.", metavar="DATA")
AGAINST = option("--against", "Compare with this model: a paired AUC test and swap sets.", metavar="MODEL")
FAIL_ON = option("--fail-on", "Exit with 1 at this status or a worse one.", type=click.Choice(["amber", "red"]))


@click.group(cls=Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(sqlscore.__version__, prog_name="sqlscore")
@click.pass_context
def cli(ctx: click.Context) -> None:
    """Credit scorecards fitted, scored and proven in SQL."""
    if ctx.invoked_subcommand is None:
        click.echo(ctx.get_help())


def command(*params: click.Parameter) -> Callable[[Callable[..., None]], click.Command]:
    return cli.command(params=list(params))


@command(DATA, SAVE, SPEC, REJECTS, REPORT, FORMAT, *flags(Spec, Access))
def fit(output: str, form: str, report: str | None = None, **options: Any) -> None:
    """Fit a scorecard, print a summary and save the model."""
    print_fit(_saved(sqlscore.fit(**options), output, report), output, form)


@command(DATA, SPEC, FORMAT, *flags(Spec, Access))
def bin_command(form: str, **options: Any) -> None:
    """Print every column's WOE and IV table, from all rows."""
    print_rows(sqlscore.bin(**options).to_dict("records"), form)


@command(
    DATA,
    _output("Where to write the spec; else it is printed."),
    option("--replace", "Let -o replace a file that holds something else.", is_flag=True),
    SPEC,
    *flags(Spec, Access),
)
def init(replace: bool, output: str | None = None, **options: Any) -> None:
    """Write an editable spec that holds the bins it found."""
    text = sqlscore.init(**options)
    if output and not replace and Path(output).is_file() and Path(output).read_bytes() not in (b"", text.encode()):
        raise DataError(f"{output} exists and may hold your edits. Choose another name, or give --replace.")
    _write(text, output)


@command(
    MODEL,
    DATA,
    _output("Where to save the new model.", "refitted.json"),
    REPORT,
    FORMAT,
    *flags(Spec, Access, without=("only", "exclude", "force", "special", "max_bins", "min_share")),
)
def refit(output: str, form: str, report: str | None = None, **options: Any) -> None:
    """Fit new points on a model's own variables and bins."""
    print_fit(_saved(sqlscore.refit(**options), output, report), output, form)


@command(
    MODEL,
    _output("Where to save the new model.", "calibrated.json"),
    SPEC,
    FORMAT,
    *flags(Spec, only=["central_tendency"]),
)
def calibrate(output: str, form: str, **options: Any) -> None:
    """Move pd to a central tendency, or recut the ratings; the points stay."""
    print_fit(_saved(sqlscore.calibrate(**options), output), output, form)


@command(
    DATA,
    option("--part", "Print this table whole: comparison or svm_grid.", metavar="TABLE"),
    SPEC,
    REPORT,
    FORMAT,
    *flags(Comparing),
    *flags(Spec, Access, without=("method", "resample", "inference", "uplift", "reject_share")),
)
def compare(form: str, part: str | None = None, report: str | None = None, **options: Any) -> None:
    """Compare methods and resamplers on one untouched hold-out."""
    print_comparison(_reported(sqlscore.compare(**options), part, report), part, form)


@command(
    click.Argument(["card"]),
    SAVE,
    option("--data", "Reference rows, for reasons, monitoring and ratings by share.", metavar="DATA"),
    SPEC,
    FORMAT,
    *flags(Rounding),
    *flags(Spec, only=("target", "bad", "good", "special", "weight", "central_tendency", "cutoff", "reason_reference")),
    *flags(Reading, Access),
)
def import_command(card: str, output: str, form: str, **options: Any) -> None:
    """Make a model of a points table: variable, bin, points."""
    print_imported(_saved(sqlscore.import_card(card, **options), output), output, form)


@command(MODEL, option("--part", "What to print.", type=click.Choice(PARTS), default="card", show_default=True), FORMAT)
def show(model: str, part: str, form: str) -> None:
    """Print a part of a model."""
    print_rows(part_rows(sqlscore.load(model), part), form)


@command(
    MODEL,
    DATA,
    _output("A .csv, .tsv (either may end in .gz) or .parquet file; else CSV is printed."),
    option("--into", "Create this table in the database; no row leaves it.", metavar="TABLE"),
    option("--replace", "Let --into replace a table that exists.", is_flag=True),
    *flags(Output, Batch, Access, Reading),
)
def score(**options: Any) -> None:
    """Score every row of a file or a table."""
    if options.get("output") or options.get("into"):
        sqlscore.score(**options)
        return
    print_scores(options)


@command(MODEL, _output("Where to write; else it is printed."), *flags(Export, Output))
def export(output: str | None = None, **options: Any) -> None:
    """Write the SQL that scores a table, or its proof, monitor, dbt model or PMML."""
    _write(sqlscore.export(**options), output)


@command(MODEL, click.Argument(["data"], required=False), FORMAT, *flags(Proof, Access, Reading))
def verify(form: str, **options: Any) -> None:
    """Prove on a database that the SQL scores as the model says."""
    proof = sqlscore.verify(**options)
    print_proof(proof, form)
    if not proof.ok:
        raise click.exceptions.Exit(1)


@command(MODEL, DATA, AGAINST, PART, REPORT, FORMAT, *flags(Validation, Access, Reading))
def validate(form: str, part: str | None = None, report: str | None = None, **options: Any) -> None:
    """Test a model's ranking, pd and stability on labelled rows."""
    print_checks(_reported(sqlscore.validate(**options), part, report), part, form)


@command(MODEL, DATA, FAIL_ON, PART, REPORT, FORMAT, *flags(Monitoring, Access, Reading))
def monitor(form: str, fail_on: str = "", part: str | None = None, report: str | None = None, **options: Any) -> None:
    """Check new rows for shifts, period by period; needs no labels."""
    result = _reported(sqlscore.monitor(**options), part, report)
    print_checks(result, part, form)
    if fail_on and result.status in (fail_on, "red"):
        click.echo(f"Failed, with status {result.status}: {printable(result.findings[0].text)}", err=True)
        raise click.exceptions.Exit(1)


def _saved(card: Card, output: str, report: str | None = None) -> Card:
    if click.get_current_context().get_parameter_source("output") == click.core.ParameterSource.DEFAULT:
        save_keeping_earlier(card, Path(output))
    else:
        card.save(output)
    if report:
        sqlscore.report(card, report)
    return card


def _reported(result: "Result", part: str | None, report: str | None) -> "Result":
    result.rows(part)  # an unknown part is refused before anything is written
    if report:
        sqlscore.report(result, report)
    return result


def _write(text: str, output: str | None) -> None:
    if output:
        write_text(output, text)
    else:
        click.echo(text.encode(), nl=False)

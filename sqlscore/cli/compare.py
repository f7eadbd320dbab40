"""The command that compares methods and resamplers."""

from typing import Any

import click

import sqlscore
from sqlscore.cli.options import format_option, given, options, report_option, spec_option
from sqlscore.cli.printing import print_rows
from sqlscore.model.bins import printable
from sqlscore.model.disk import check_output
from sqlscore.model.options import Access
from sqlscore.model.spec import Comparing, Spec

# The columns that fit a terminal. CSV, JSON and --part give them all.
SUMMARY = "method resample auc auc_low auc_high band gini precision recall f1 f_beta balanced_accuracy threshold effect"


@click.command()
@click.argument("data")
@click.option("--part", metavar="TABLE", help="Print this table whole: comparison or svm_grid.")
@spec_option
@report_option
@format_option
@options(Comparing)
@options(Spec, Access, without=("method", "resample", "inference", "uplift", "reject_share"))
def compare(data: str, part: str | None, report: str | None, form: str, **values: Any) -> None:
    """Compare methods and resamplers on one untouched hold-out."""
    check_output(report, data, values["spec"], values["db"])
    result = sqlscore.compare(data, **given(values))
    rows = result.rows(part)
    if report:
        sqlscore.report(result, report)
    if part or form != "table":
        print_rows(rows, form)
        return
    shown = [*SUMMARY.split(), "inflated_auc"]
    print_rows([{name: row[name] for name in shown if name in row} for row in rows])
    click.secho(f"\n{result.verdict}", bold=True)
    for finding in result.findings:
        click.echo(printable(finding.text))

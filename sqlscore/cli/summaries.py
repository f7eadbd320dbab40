"""What each command prints of its result."""

from typing import TYPE_CHECKING

import click

from sqlscore.cli.printing import print_json, print_rows
from sqlscore.model.bins import printable
from sqlscore.model.card import Card
from sqlscore.model.parts import PARTS, Rows

if TYPE_CHECKING:
    from sqlscore.scoring.proof.verify import Verification
    from sqlscore.validation.result import Result

MAX_DROPPED = 40
MAX_MISMATCHES = 10
COLOURS = {"green": "green", "amber": "yellow", "red": "red"}
# The tables of a summary, and the columns that fit a terminal. CSV, JSON and --part give them all.
COMPARISON = (
    "method resample auc auc_low auc_high band gini precision recall f1 f_beta balanced_accuracy threshold effect"
)
CHECKS = {
    "validate": {
        "tests": "test value reference p_value status",
        "ratings": "rating count bads bad_rate pd binomial_p correlated_p jeffreys_p upper_bound status",
        "variables": "variable iv development_iv psi points_shift unseen status",
        "confusion": "decision count goods bads bad_rate",
        "segments": "segment rows bad_rate pd auc approval_rate approval_ratio status",
        "swaps": "set count share bad_rate",
    },
    "monitor": {
        "periods": "period rows mean_score pd psi status shifted",
        "stability": "period variable psi status points_shift missing special unseen note",
        "outcomes": "period rows bads bad_rate pd auc status",
        "moves": "from_period to_period count same upgraded downgraded left",
    },
}


def print_fit(card: Card, saved: str, form: str) -> None:
    parts = {name: rows for name, part in PARTS.items() if (rows := part(card))}
    if form == "json":
        print_json({"fingerprint": card.fingerprint, "findings": []} | parts)
        return
    if form == "csv":
        print_rows(parts["card"], form)
        _print_notes(list(card.notes))
        return
    shown = "variable bin count bads woe points rows curve"
    if any(variable.hand_set for variable in card.variables):
        shown += " hand_set"
    title = f"Scorecard {card.fingerprint}: {card.spec.method}, {len(card.variables)} variables"
    print_rows(_columns(parts["card"], shown), title=title)
    for name in ("indicators", "layers", "accuracy", "variables", "ratings"):
        print_rows(parts.get(name, []), title=name.capitalize())
    dropped = [
        {"column": verdict.variable, "reason": verdict.reason, "remedy": verdict.remedy}
        for verdict in card.screening
        if not verdict.kept
    ]
    print_rows(dropped[:MAX_DROPPED], title="Left out")
    if len(dropped) > MAX_DROPPED:
        click.echo(f"... and {len(dropped) - MAX_DROPPED} more: sqlscore show MODEL --part screening")
    print_rows(parts.get("performance", []), title="Performance")
    if card.findings:
        click.secho("\nWorth a look", bold=True)
        click.echo("\n".join(f"{finding.severity:<8}  {printable(str(finding))}" for finding in card.findings))
    click.echo(f"\nSaved {saved}")


def print_imported(card: Card, saved: str, form: str) -> None:
    """Print an imported card's bins as they were understood, with counts only if there was reference data."""
    unknown = ["hand_set"]
    if not card.samples:
        unknown += ["count"]
    if not (card.samples and card.spec.target):
        unknown += ["goods", "bads", "woe"]
    print_rows([row | dict.fromkeys(unknown) for row in PARTS["card"](card)], form)
    _print_notes(list(card.notes))
    if form == "table":
        click.echo(f"\nSaved {saved}")


def print_comparison(result: "Result", part: str | None, form: str) -> None:
    if part or form != "table":
        print_rows(result.rows(part), form)
        _print_notes([finding.text for finding in result.findings])
        return
    print_rows(_columns(result.rows(), f"{COMPARISON} inflated_auc"))
    click.secho(f"\n{result.verdict}", bold=True)
    for finding in result.findings:
        click.echo(printable(f"{finding.text} {finding.remedy or ''}".rstrip()))


def print_checks(result: "Result", part: str | None, form: str) -> None:
    if part or form == "csv":
        print_rows(result.rows(part), form)
        return
    if form == "json":
        print_json(result.to_dict())
        return
    for name, columns in CHECKS[result.kind].items():
        rows = result.tables.get(name, [])
        if name == "stability" and len(result.tables["periods"]) > 1:
            name, rows = "shifts", [row for row in rows if row["status"] != "green"]
        print_rows(_columns(rows, columns), title=name.capitalize())
    click.secho(f"\n{printable(result.verdict)}", bold=True)
    for finding in result.findings:
        status = click.style(f"{finding.status:<5}", fg=COLOURS[finding.status]) if finding.status else "-    "
        click.echo(f"{status}  {printable(' '.join(filter(None, (finding.text, finding.remedy))))}")
    click.echo(f"\nTables for --part: {', '.join(result.tables)}")


def print_proof(proof: "Verification", form: str) -> None:
    wrong = proof.mismatch_rows
    if form == "json":
        print_json({"ok": proof.ok, "checks": proof.check_rows, "mismatches": wrong, "notes": proof.notes})
    elif form == "csv":
        print_rows(wrong or proof.check_rows, form)
    else:
        print_rows(proof.check_rows)
        # As text, since rounding could hide the very difference.
        shown = [row | {name: repr(row[name]) for name in ("expected", "actual")} for row in wrong[:MAX_MISMATCHES]]
        print_rows(shown, title="Mismatches" if len(shown) == len(wrong) else f"The first {len(shown)} mismatches")
        click.echo(f"\n{proof!r}")


def _columns(rows: Rows, names: str) -> Rows:
    return [{name: row[name] for name in names.split() if name in row} for row in rows]


def _print_notes(texts: list[str]) -> None:
    """Print notes on standard error, so that they do not mix with output that a program reads."""
    for text in texts:
        click.echo(f"Note: {printable(text)}", err=True)

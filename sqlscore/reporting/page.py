"""A result as a page. Its parts, their order and their wording are in templates/report/."""

import re
from collections import defaultdict
from pathlib import Path

import jinja2
from markupsafe import Markup
from matplotlib.axes import Axes

from sqlscore.model.checks import Checks
from sqlscore.model.disk import PathLike, write_text
from sqlscore.model.parts import Rows, iv_band
from sqlscore.reporting import charts, contents
from sqlscore.reporting.bins_chart import bins_chart
from sqlscore.reporting.columns import columns, heading
from sqlscore.stats.scores import stored_scores
from sqlscore.validation.ranking import score_rows
from sqlscore.validation.result import Result
from sqlscore.warehouse.dialects import TEMPLATES


def write(result: Result, path: PathLike) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(TEMPLATES) / "report"),
        undefined=jinja2.StrictUndefined,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        svg=_svg, sections=_sections, grouped=_grouped, only=_only, without=_without, with_any=_with_any
    )
    environment.filters.update(columns=columns, heading=heading, iv_band=iv_band, card_rows=_card_rows)
    environment.globals.update(
        draw=charts,
        draw_bins=bins_chart,
        stored_rows=lambda card, sample: score_rows(card, stored_scores(card, sample)),
        result=result,
        card=result.card,
        figures={name: value for name, value in result.figures.items() if value is not None},
        tables=defaultdict(list, contents.tables(result)),
        defaults=Checks(),
    )
    (title, subtitle), template = contents.titles(result), environment.get_template(f"{result.kind}.html.j2")
    with charts.styled():
        write_text(path, template.render(title=title, subtitle=subtitle, recipe=contents.recipe(result)))


def _svg(axes: Axes) -> Markup:
    """matplotlib escapes the text. It also numbers each chart's groups from 1, and a page's ids must differ."""
    return Markup(re.sub(r'<g id="[^"]*"', "<g", charts.finished(axes)._repr_svg_()))


def _sections(body: Markup) -> list[tuple[Markup, Markup]]:
    """Each title and content that the `section` macro wrote. A user's text is escaped, so it holds no tag."""
    sections = re.findall(r"<section><h2>(.*?)</h2>(.*?)</section>", body, re.DOTALL)
    return [(Markup(title), Markup(content)) for title, content in sections]


def _grouped(rows: Rows, key: str) -> list[tuple[str, Rows]]:
    """In the rows' order, which Jinja's own groupby would not keep."""
    groups = defaultdict(list)
    for row in rows:
        groups[row[key]].append(row)
    return list(groups.items())


def _only(rows: Rows, *names: str) -> Rows:
    return [{name: row[name] for name in names} for row in rows]


def _without(rows: Rows, *names: str) -> Rows:
    return [{name: value for name, value in row.items() if name not in names} for row in rows]


def _with_any(rows: Rows, *names: str) -> Rows:
    """The rows in which at least one of these columns is neither 0 nor blank."""
    return [row for row in rows if any(row[name] for name in names)]


def _card_rows(rows: Rows, counted: bool) -> Rows:
    return [
        {"variable": row["variable"] + (" (bins set by hand)" if row["hand_set"] else ""), "bin": row["bin"]}
        | ({"count": row["count"], "bads": row["bads"]} if counted else {})
        | {"bad_rate": row["bads"] / row["count"] if row["count"] else None, "woe": row["woe"] if counted else None}
        | {"points": row["points"], "points_along_the_curve": row.get("curve")}
        for row in rows
    ]

import numpy as np
import pytest

import sqlscore
from tests.tables import portfolio, verdict

RANDOM = np.random.default_rng(0)
LOANS = portfolio()[["ratio", "bad"]]
DRIFT = RANDOM.integers(0, 300, len(LOANS)) * 7 + 700 * (RANDOM.random(len(LOANS)) < 0.2 + 0.5 * LOANS.bad)
AMOUNTS = RANDOM.lognormal(9, 1, len(LOANS)).round()


def fitted(name, values, **options):
    return sqlscore.fit(LOANS.assign(**{name: values}), "bad", **options)


def said(card, code):
    return [finding.message for finding in card.findings if finding.code == code]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("ApprovalDate", 15_000 + DRIFT),
        ("OPEN_DT", 43_000.5 + DRIFT),
        ("date of birth", (20_000 + 5 * DRIFT).where(LOANS.index % 5 > 0, 0)),
        ("timestamp", 1.6e9 + 86_400 * DRIFT),
    ],
)
def test_numbers_named_as_dates_are_set_aside_unless_the_spec_vouches_for_them(name, values):
    assert "dates stored as" in verdict(fitted(name, values), name).reason
    assert verdict(fitted(name, values, columns={name: {"type": "number"}}), name).kept


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("paid_to_date", 15_000 + DRIFT),
        ("days_since_open_date", 2000 + DRIFT),
        ("mandate", 5000 + DRIFT),
        ("balance_at_due_date", AMOUNTS),
        ("due_date", DRIFT % 28 + 1),
    ],
)
def test_amounts_with_date_in_their_name_are_screened_like_any_other(name, values):
    assert verdict(fitted(name, values), name).iv is not None


@pytest.mark.parametrize("code", [-9, -999, 99_999])
def test_an_undeclared_code_is_pointed_out_until_the_spec_speaks_of_it(code):
    values = DRIFT.where(LOANS.index % 10 > 0, code)
    assert said(fitted("x", values), "undeclared-code")[0].endswith(f"ordinary numbers: {code}.")
    assert not said(fitted("x", values, special=[code]), "undeclared-code")
    assert not said(fitted("x", values, columns={"x": {"special": []}}), "undeclared-code")


def test_minus_nine_among_other_negative_numbers_is_no_code():
    card = fitted("x", DRIFT // 200 - 9)
    assert verdict(card, "x").kept and not said(card, "undeclared-code")


@pytest.mark.parametrize(("option", "needed"), [({"uplift": 3}, "rejects"), ({"ratio": 3}, "resampling")])
def test_an_option_that_does_nothing_alone_is_pointed_out(option, needed):
    assert said(sqlscore.fit(LOANS, "bad", **option), "unused-option") == [
        f"{next(iter(option))} has no effect without {needed}."
    ]

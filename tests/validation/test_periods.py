import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import sqlscore
from sqlscore.validation.periods import time_order


@pytest.mark.parametrize(
    "labels",
    [
        "Q3 2024,Q4 2024,Q1 2025,Q2 2025", "2024Q3,2024Q4,2025Q1", "2024-Q4,Q1 2025", "3Q24,4Q24,1Q25", "Q4'99,Q1'00",
        "Q4 FY24,Q1 FY25", "H2 2023,H1 2024,H2 2024", "Nov 2023,December 2023,Jan 2024", "Dec-24,Jan-25,Feb-25",
        "31 Dec 2023,1 Jan 2024", "12/2023,01/2024", "122023,12024,22024", "202312,202401", "2023-W52,2024-W01",
        "W52 2023,W1 2024", "Jan,Feb,Mar,Apr", "august,sept,october", "Q2,Q3", "M1,M2,M10", "1,2,3,4", "-1,0,1.5",
        "2023,2024", "FY23,FY24",
    ],
)  # fmt: skip
def test_labels_that_settle_their_order(labels):
    labels = labels.split(",")
    assert time_order(labels[::-1]) == (labels, True)


@pytest.mark.parametrize(
    "labels",
    [
        "Nov,Dec,Jan,Feb", "Jan,Jun", "Q4,Q1", "Q1,Q2,Q3,Q4", "H1,H2", "after,before", "1,2,11,12", "week 1,week 52",
        "Jan 31,Dec 31", "01/02/2024,02/01/2024", "1022024,31012024", "Q1 2024,unknown", "H1 2024,Q1 2024",
        "2024Q1,Q1 2024", "Dec FY25,Jan FY25", "T-1,T-2",
    ],
)  # fmt: skip
def test_labels_that_leave_it_open(labels):
    labels = labels.split(",")
    assert time_order(labels[::-1]) == (labels, False)


def worsening(loans, labels):
    steps = (loans[:300].assign(period=label, income=loans.income / (1 + step)) for step, label in enumerate(labels))
    return pd.concat(steps, ignore_index=True)


def assert_moves_forward(card, rows, labels):
    result = sqlscore.monitor(card, rows, by="period", id="loan_id")
    assert result["periods"].period.tolist() == labels
    assert result["moves"].from_period.tolist() == labels[:-1]
    assert not result["moves"].upgraded.any() and result["moves"].downgraded.all()
    assert sqlscore.validate(card, rows, by="period")["segments"].segment.tolist() == labels


def test_migration_follows_the_calendar(loans_card, loans):
    labels = ["Q3 2024", "Q4 2024", "Q1 2025"]
    assert_moves_forward(loans_card, worsening(loans, labels), labels)


@pytest.mark.parametrize("labels", [["Nov", "Dec", "Jan"], ["before", "during", "after"]])
def test_an_open_order_is_refused_and_each_remedy_works(loans_card, loans, labels):
    rows = worsening(loans, labels)
    with pytest.raises(sqlscore.DataError, match="order in time"):
        sqlscore.monitor(loans_card, rows, by="period", id="loan_id")
    assert len(sqlscore.monitor(loans_card, rows, by="period")["periods"]) == 3
    ordered = rows.assign(period=pd.Categorical(rows.period, labels, ordered=True))
    assert_moves_forward(loans_card, ordered, labels)
    assert_moves_forward(loans_card, pa.Table.from_pandas(ordered), labels)
    months = ["2023-11", "2023-12", "2024-01"]
    for periods in (months, pd.to_datetime(months)):
        assert_moves_forward(loans_card, rows.assign(period=np.repeat(periods, 300)), months)


def test_a_polars_enum_gives_its_order(loans_card, loans):
    pl, labels = pytest.importorskip("polars"), ["before", "during", "after"]
    assert_moves_forward(loans_card, pl.from_pandas(worsening(loans, labels)).cast({"period": pl.Enum(labels)}), labels)

"""A batch that cannot be right stops scoring; any batch that can be right does not."""

import duckdb
import numpy as np
import pandas as pd
import pytest

import sqlscore
from sqlscore.sklearn import ScorecardClassifier
from tests.generated import MODEL
from tests.tables import bins_by_hand

FAULTS = {
    "cents": ("income", lambda x: x * 100),
    "thousands": ("income", lambda x: x / 1000),
    "monthly": ("income", lambda x: x / 12),
    "per cent": ("utilisation", lambda x: x * 100),
    "all NULL": ("income", lambda x: x * np.nan),
    "mostly NULL": ("utilisation", lambda x: x.where(x.index % 5 == 0)),
    "all 0": ("income", lambda x: x * 0),
    "other sign": ("income", lambda x: -x),
    "recoded": ("purpose", lambda x: x.str.upper()),
    "words for missing": ("home", lambda x: "N/A"),
}
DRIFTS = {
    "inflation": ("income", lambda x: x * 1.6),
    "recession": ("utilisation", lambda x: x + 0.3),
    "a new product": ("purpose", lambda x: x.where(x.index % 3 > 0, "boat")),
    "more gaps": ("income", lambda x: x.where(x.index % 3 > 0)),
    "clean accounts": ("late_payments", lambda x: x * 0),
}


def changed(rows, name, change):
    return rows.assign(**{name: change(rows[name])})


@pytest.mark.parametrize("size", [30, 5000])
@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_a_broken_column_is_named(loans_card, loans, fault, size):
    with pytest.raises(sqlscore.DataError, match=rf"'{fault[0]}' should have .* but has .*--accept-shift"):
        sqlscore.score(loans_card, changed(loans[:size], *fault))


@pytest.mark.parametrize("drift", DRIFTS.values(), ids=DRIFTS)
def test_ordinary_drift_is_scored(loans_card, loans, drift):
    assert len(sqlscore.score(loans_card, changed(loans, *drift))) == len(loans)


@pytest.mark.parametrize("fault", ["cents", "thousands", "per cent", "all NULL", "recoded"])
def test_a_format_1_card_checks_its_batch_by_its_bins(loans, fault):
    sqlscore.score(MODEL, loans)
    with pytest.raises(sqlscore.DataError, match=FAULTS[fault][0]):
        sqlscore.score(MODEL, changed(loans, *FAULTS[fault]))


def test_nothing_is_written_until_the_shift_is_accepted_and_then_rows_score_as_they_do_alone(
    run, loans_card, loans, tmp_path
):
    loans_card.save(model := tmp_path / "model.json")
    cents = changed(loans, *FAULTS["cents"])
    cents.to_csv(data := tmp_path / "cents.csv", index=False)
    stopped = run("score", model, data, "-o", output := tmp_path / "scored.csv")
    assert (stopped.status, sorted(tmp_path.iterdir())) == (2, [data, model])
    assert run("score", model, data, "-o", output, "--accept-shift").status == 0
    alone = [sqlscore.score(loans_card, row)["score"] for row in cents[:50].to_dict("records")]
    assert pd.read_csv(output)["score"][:50].tolist() == alone


def test_no_table_is_made_of_a_broken_batch(loans_card, loans):
    with duckdb.connect() as db:
        db.from_df(changed(loans, *FAULTS["all NULL"])).create("loans")
        with pytest.raises(sqlscore.DataError, match="income"):
            sqlscore.score(loans_card, "loans", db=db, into="scores")
        assert db.sql("SHOW TABLES").fetchall() == [("loans",)]


@pytest.mark.parametrize("form", ["parquet", "csv"])
def test_a_large_batch_is_judged_on_all_its_rows_and_not_its_first(loans_card, loans, tmp_path, form):
    many = pd.concat([loans] * 40, ignore_index=True)
    path = tmp_path / f"loans.{form}"
    getattr(many.sort_values("income", na_position="first"), f"to_{form}")(path, index=False)
    assert len(sqlscore.score(loans_card, path, keep=[])) == len(many)
    getattr(changed(many, "income", lambda x: x.where(x.index < 60_000, x * 100)), f"to_{form}")(path, index=False)
    with pytest.raises(sqlscore.DataError, match="income"):
        sqlscore.score(loans_card, path, keep=[])


def test_a_product_that_never_had_a_column_may_lack_it(loans):
    loans["product"] = np.where(loans.index % 8 == 0, "overdraft", "loan")
    loans.loc[loans["product"] == "overdraft", "utilisation"] = np.nan
    card = sqlscore.fit(loans, "bad")
    assert len(sqlscore.score(card, loans[loans["product"] == "overdraft"])) == 625
    with pytest.raises(sqlscore.DataError, match="utilisation"):
        sqlscore.score(card, loans.assign(utilisation=np.nan))


def test_the_classifier_checks_its_batch_too(loans):
    inputs = loans[["income", "utilisation"]]
    model = ScorecardClassifier().fit(inputs, loans["bad"])
    with pytest.raises(sqlscore.DataError, match="income"):
        model.predict(inputs * 100)
    assert len(model.set_params(accept_shift=True).predict(inputs * 100)) == len(loans)


def test_validate_refuses_a_label_that_the_fit_never_saw_until_it_is_explained(loans):
    loans["status"] = np.where(loans.pop("bad"), "Default", "Paid")
    card = sqlscore.fit(loans, "status", bad="Default")
    later = loans.assign(status=loans["status"].mask((loans.index < 200) & (loans["status"] == "Paid"), "Charged Off"))
    with pytest.raises(sqlscore.DataError, match=r"'Charged Off'.*--bad.*--good"):
        sqlscore.validate(card, later)
    assert (
        sqlscore.validate(card, later, bad=["Default", "Charged Off"], good="Paid")["bads"]
        == (later["status"] != "Paid").sum()
    )
    assert (
        sqlscore.validate(card, later, bad="Default", good="Paid")["rows"] == (later["status"] != "Charged Off").sum()
    )


@pytest.mark.parametrize(
    "name", ["german", "hmeq", "taiwan", "heloc", "gmsc", "lc2007", "lc2018", "polish", "sba", "pakdd", "auto"]
)
def test_public_data_raises_no_false_alarm_and_other_units_are_stopped(public_data, manifest, name):
    entry = manifest[name]
    rows = pd.read_csv(public_data / entry["file"], na_values=entry.get("na"), low_memory=False)
    rows = rows.sample(min(len(rows), 20_000), random_state=0).sort_index()
    options = {key: entry[key] for key in ("bad", "good", "exclude", "special") if key in entry}
    card = sqlscore.fit(rows, entry["target"], **options)
    small = [column for column in rows if 1 < rows[column].nunique() <= 8][:4]
    batches = [rows.sample(size, random_state=size) for size in (1, 30, 1000)]
    batches += [batch for column in [entry["target"], *small] for _, batch in rows.groupby(column)]
    batches.append(rows[rows[date] == rows[date].max()] if (date := entry.get("date")) else rows.tail(len(rows) // 10))
    for batch in batches:
        assert len(sqlscore.score(card, batch, keep=[])) == len(batch)

    batch = batches[2]
    for variable in (variable for variable in card.variables if variable.kind == "number"):
        scaled = batch.assign(**{variable.name: batch[variable.name] * 100})
        if np.mean(np.not_equal(bins_by_hand(variable, batch), bins_by_hand(variable, scaled))) > 0.5:
            with pytest.raises(sqlscore.DataError, match="cannot be right"):
                sqlscore.score(card, scaled, keep=[])

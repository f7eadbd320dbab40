"""No identifier, free text or rare category leaves the server, or reaches a model or its SQL."""

import numpy as np
import pyarrow as pa
import pytest

import sqlscore
from sqlscore.warehouse.duck import Duck
from sqlscore.warehouse.servers.server import Server

ROWS = 1200
connected = pytest.mark.engines(but=["googlesql"])


def customers():
    random, number = np.random.default_rng(0), np.arange(ROWS)
    job = random.choice(["clerk", "driver", "nurse"], ROWS).astype(object)
    bad = (random.random(ROWS) < np.where(job == "driver", 0.5, 0.1)).astype(int)
    job[0], job[1:6] = "SECRET astronaut", "SECRET judge"
    columns = {
        "email": [f"SECRET{n}@example.org" for n in number],
        "contact": [f"SECRET{n // 40}@example.org" for n in number],
        "remark": [f"SECRET call {n}" if n % 3 else "none" for n in number],
        "account": [f"SECRET{n // 10}" for n in number],
        "surname": [f"SECRET{n // 24}" for n in number],
        "tax_number": 777_000_000 + random.choice(999_999, ROWS, replace=False),
    }
    return pa.table(columns | {"job": job.tolist(), "bad": bad})


@pytest.fixture
def fetched(monkeypatch):
    """The text of all that any engine gives back."""
    results = []

    def recording(method):
        def record(self, sql):
            result = method(self, sql)
            results.append(str(result if isinstance(result, list) else result.tolist()))
            return result

        return record

    for engine, name in ((Server, "rows"), (Duck, "rows"), (Duck, "numbers")):
        monkeypatch.setattr(engine, name, recording(getattr(engine, name)))
    return results


@connected
def test_a_fit_fetches_and_keeps_no_personal_value(warehouse, fetched, tmp_path):
    table = warehouse.load_once("personal", customers())
    card = sqlscore.fit(table, "bad", db=warehouse.db, holdout=0, log_sql=tmp_path / "log.sql")
    card.save(tmp_path / "model.json")
    texts = [*fetched, sqlscore.export(card, table=table), *(path.read_text() for path in tmp_path.iterdir())]
    assert any("driver" in text for text in fetched)
    assert not any("SECRET" in text for text in texts)
    assert not any(str(number) in text for text in texts for number in customers()["tax_number"].to_pylist())
    [job] = card.variables
    assert job.bins[-1].rows == 6 == (sqlscore.score(card, table, db=warehouse.db)["flags"] == "job").sum()


@connected
def test_an_identifier_given_as_the_target_is_refused_unseen(warehouse, fetched):
    with pytest.raises(sqlscore.DataError, match="over 100 values"):
        sqlscore.fit(warehouse.load_once("personal", customers()), "email", db=warehouse.db)
    assert not any("SECRET" in text for text in fetched)


def test_the_spec_may_name_a_rare_category_and_names_no_other():
    card = sqlscore.fit(customers(), "bad", holdout=0, columns={"job": {"groups": [["SECRET judge"]]}})
    assert sqlscore.show(card).set_index("bin").loc["SECRET judge", "count"] == 5
    assert "astronaut" not in sqlscore.export(card, table="t") + sqlscore.init(customers(), "bad")


@pytest.mark.parametrize("resample", ["under", "smote", "fisher-under"])
def test_resampling_names_no_rare_category(resample):
    card = sqlscore.fit(customers(), "bad", holdout=0, resample=resample)
    assert "SECRET" not in sqlscore.export(card, table="t")
    assert card.variables[0].bins[-1].rows == 6

import json

import pytest

import sqlscore


def edited(card, path, edit):
    card.save(path)
    content = json.loads(path.read_text(encoding="utf-8"))
    edit(content)
    path.write_text(json.dumps(content), encoding="utf-8")
    return path


def test_a_saved_card_reads_back_equal_and_saves_the_same_bytes(loans_card, tmp_path):
    loans_card.save(tmp_path / "a.json")
    sqlscore.load(tmp_path / "a.json").save(tmp_path / "b.json")
    assert sqlscore.load(tmp_path / "b.json") == loans_card
    assert (tmp_path / "a.json").read_bytes() == (tmp_path / "b.json").read_bytes()


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda model: model.update(format=99), "Upgrade sqlscore"),
        (lambda model: model.pop("format"), "not a sqlscore model"),
        (lambda model: model["variables"][0]["bins"][0].update(points=999), "fails? its fingerprint"),
        (lambda model: model["variables"][0]["bins"][0].update(points="1; DROP TABLE t"), "damaged"),
        (lambda model: model["variables"][0]["bins"].pop(), "unseen bin"),
        (lambda model: model["ratings"].reverse(), "damaged"),
        (lambda model: model["calibration"].update(slope=0.03), "damaged"),
        (lambda model: model["calibration"].update(slope=0), "damaged"),
    ],
)
def test_a_newer_or_damaged_model_is_refused(loans_card, tmp_path, edit, cause):
    with pytest.raises(sqlscore.ModelError, match=cause):
        sqlscore.load(edited(loans_card, tmp_path / "m.json", edit))


@pytest.mark.parametrize("content", [b"", b"[]", b"\xff\xfe{", b'{"a":' * 100_000], ids=range(4))
def test_a_file_that_is_no_model_is_refused(content, tmp_path):
    (tmp_path / "m.json").write_bytes(content)
    with pytest.raises(sqlscore.ModelError, match=r"is not a model|not UTF-8"):
        sqlscore.load(tmp_path / "m.json")


@pytest.mark.parametrize("option", ["min_iv", "max_vif"])
def test_an_option_that_json_cannot_hold_is_refused_before_the_fit(loans_csv, option):
    with pytest.raises(sqlscore.SpecError, match=option):
        sqlscore.fit(loans_csv, "bad", **{option: float("inf")})

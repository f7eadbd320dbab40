"""Text files in the encodings of other languages."""
# ruff: noqa: RUF001

import pytest

from sqlscore.errors import DataError
from tests.warehouse.test_files_reading import fitted, scored, written

WORDS = [
    ("cp1251", "авто ремонт бизнес"),
    ("cp1251", "Київ Львів оренда власність"),
    ("koi8-r", "авто ремонт бизнес"),
    ("gbk", "汽车 装修 经营"),
    ("gbk", "女 女 男 已婚"),
    ("big5", "汽車 裝修 經營"),
    ("shift_jis", "自動車 住宅 ポイント"),
    ("euc-kr", "자동차 주택 사업"),
    ("cp1250", "samochód Łódź własność"),
    ("cp1250", "nájem vlastní Plzeň zaměstnanec"),
    ("cp1253", "αυτοκίνητο σπίτι επιχείρηση"),
    ("cp1254", "taşıt işletme eğitim"),
    ("cp1252", "véhicule société Hélène"),
    ("cp1252", "España educación"),
    ("cp1252", "SOCIÉTÉ MÜNCHEN"),
    ("cp1252", "Tromsø"),
    ("cp1252", "città sì"),
    ("cp1252", "owner’s £5k"),
    ("utf-8", "авто 汽车 é"),
]


@pytest.mark.parametrize(("encoding", "text"), WORDS)
@pytest.mark.parametrize(("sep", "copies"), [(",", 1), ("|", 300)])
def test_a_few_words_give_the_real_text(tmp_path, encoding, text, sep, copies):
    words = text.split() * copies
    rows = "".join(f"{number}{sep}{word}{sep}0\n" for number, word in enumerate(words))
    table, notes = fitted(written(tmp_path, f"x{sep}purpose{sep}bad\n{rows}".encode(encoding)))
    assert table["purpose"] == words
    assert ("a guess" in notes) == (encoding != "utf-8")


@pytest.mark.parametrize("form", ["£{}k", "€{}k", "{}°"])
def test_many_amounts_with_a_symbol_stay_western(tmp_path, form):
    cells = [form.format(number) for number in range(2000)]
    assert fitted(written(tmp_path, "\n".join(["x", *cells]).encode("cp1252")))[0] == {"x": cells}


@pytest.mark.parametrize("read", [fitted, scored])
@pytest.mark.parametrize(("before", "after"), [(1, 0), (0, 3000), (90_000, 5)])
def test_a_stray_byte_in_utf8_is_refused_by_its_line_until_it_is_mended(tmp_path, read, before, after):
    row = "1,société,x\n".encode()
    content = b"x,purpose,memo\n" + row * before + b"1,car,caf\xe9\n" + row * after
    with pytest.raises(DataError, match=f"Line {before + 2} of .* is not utf-8"):
        read(written(tmp_path, content))
    assert set(fitted(written(tmp_path, content.replace(b"\xe9", b"e")))[0]["purpose"]) == {"société", "car"}


def test_a_file_that_passes_for_broken_utf8_is_read_with_its_encoding(tmp_path):
    path = written(tmp_path, "x,firm\n1,SPÓŁKA\n2,Łódź\n".encode("cp1250"))
    with pytest.raises(DataError, match="--encoding"):
        fitted(path)
    assert fitted(path, encoding="cp1250") == ({"x": [1, 2], "firm": ["SPÓŁKA", "Łódź"]}, "")

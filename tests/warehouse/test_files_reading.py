"""What the tests of files and frames share, and the tests of finding a file."""

import os
import stat
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest

from sqlscore.errors import DataError, SpecError
from sqlscore.model.bins import Bin, Variable
from sqlscore.model.options import Access, Reading
from sqlscore.warehouse.opening import open_source


def written(folder, content, name="data.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@contextmanager
def opened(data, **reading):
    with open_source(data, Access(), Reading(**reading)) as source:
        yield source


def values(source, column):
    sql = getattr(column, "sql", column)
    return [value for (value,) in source.engine.rows(f"SELECT {sql} FROM (SELECT * FROM {source.relation} t) t")]


def table(source):
    return {name: values(source, column) for name, column in source.columns.items()}


def fitted(data, kinds=None, **reading):
    """The values that a fit sees, and the notes."""
    with opened(data, **reading) as source:
        typed = source.typed(kinds or {})
        found = table(typed)
        assert values(typed, typed.position) == list(range(len(next(iter(found.values())))))
        return found, " ".join(map(str, typed.notes))


def variable(kind, known=(), cut=None, name="x"):
    if cut is not None:
        bins = (Bin(kind="range", high=cut), Bin(kind="range", low=cut))
    else:
        bins = (Bin(kind="range"),) if kind == "number" else (Bin(kind="group", values=tuple(known)),)
    return Variable(name=name, kind=kind, bins=(*bins, Bin(kind="missing", missing=True), Bin(kind="unseen")))


def scored(data, kind="number", known=(), cut=None, **reading):
    """The values that a card's variable x is fed."""
    with opened(data, **reading) as source:
        [column] = source.inputs([variable(kind, known, cut)])
        assert column.kind == kind or (kind, column.kind) == ("boolean", "number")
        return values(source, column)


def test_a_missing_file_or_a_folder_is_one_clear_line(tmp_path):
    with pytest.raises(DataError, match=r"^No file .*absent.csv exists"):
        fitted(tmp_path / "absent.csv")
    with pytest.raises(DataError, match="is a folder"):
        fitted(tmp_path)


@pytest.mark.parametrize("name", ["a[1].csv", "a*.csv", "a?.csv", "it's {x}.csv", "year=2020/a1.csv"])
def test_a_name_with_special_characters_is_that_file_alone(tmp_path, name):
    (tmp_path / "year=2020").mkdir()
    written(tmp_path, "x,y\n9,9\n", "a1.csv")
    assert fitted(written(tmp_path, "x,y\n1,2\n", name))[0] == {"x": [1], "y": [2]}


def test_a_glob_is_read_in_natural_order_and_by_column_name(tmp_path):
    written(tmp_path, "x,y\n1,a\n", "part-1.csv")
    written(tmp_path, "Y;X\nb;2\n", "part-2.csv")
    written(tmp_path, "x,y\n3,c\n4,d\n5,e\noops,f\n", "part-10.csv")
    found, notes = fitted(str(tmp_path / "part-*.csv"))
    assert (found["x"][:5], found["y"]) == ([1, 2, 3, 4, 5], list("abcdef"))
    assert f"line 5 of {tmp_path / 'part-10.csv'}" in notes


def test_a_glob_of_unlike_files_is_refused(tmp_path):
    written(tmp_path, "x,y\n1,2\n", "a.csv")
    written(tmp_path, "x,z\n1,2\n", "b.csv")
    with pytest.raises(DataError, match="differ in columns 'y', 'z'"):
        fitted(str(tmp_path / "*.csv"))


def test_text_named_like_a_workbook_is_read_as_text(tmp_path):
    path = written(tmp_path, "x\ty\n1\t2\n", "export.xls")
    assert fitted(path)[0] == {"x": [1], "y": [2]}
    with pytest.raises(SpecError, match="no sheets"):
        fitted(path, sheet="Loans")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_read_through_a_private_copy_that_is_removed(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=written, args=(tmp_path, "x,y\n1,2\n", "pipe"), daemon=True).start()
    with opened(tmp_path / "pipe") as source:
        assert table(source) == {"x": ["1"], "y": ["2"]}
        assert stat.S_IMODE(source.engine.scratch.stat().st_mode) == 0o700
    assert not source.engine.scratch.exists()


def test_reading_a_csv_imports_no_frame_library(tmp_path):
    script = """import sys
from sqlscore.model.options import Access, Reading
from sqlscore.warehouse.opening import open_source
with open_source(sys.argv[1], Access(), Reading()) as source:
    print(len(source.typed({}).columns), {"pandas", "pyarrow"} & set(sys.modules))"""
    command = [sys.executable, "-c", script, written(tmp_path, "x,y\n1%,é\n")]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "2 set()\n"

"""Public functions show `help()` and editors exactly the options that they take."""

import inspect
import pickle
import pydoc
import subprocess
import sys

import pytest

import sqlscore
from sqlscore.signatures import OPTIONS
from tests.generated import MODEL

FUNCTIONS = [name for name in sqlscore.__all__ if not isinstance(getattr(sqlscore, name), type)]
EVERY_OPTION = {name for structs in OPTIONS.values() for struct in structs for name in struct.__struct_fields__}


def parameters_of(name):
    return inspect.signature(getattr(sqlscore, name)).parameters


def is_accepted(name, option, value):
    """Whether a call gets past the check of its options. The data does not exist, so no work follows."""
    required = [key for key, parameter in parameters_of(name).items() if parameter.default is parameter.empty]
    arguments = {key: MODEL if key == "model" else "absent.csv" for key in required}
    try:
        getattr(sqlscore, name)(**arguments | {option: value})
    except sqlscore.SqlscoreError as error:
        return not str(error).startswith(("Unknown option", "Invalid value"))
    return True


def test_every_function_that_takes_options_lists_them():
    declared = {name: inspect.getfullargspec(inspect.unwrap(getattr(sqlscore, name))) for name in FUNCTIONS}
    assert {name for name, arguments in declared.items() if arguments.varkw} == set(OPTIONS)


@pytest.mark.parametrize("name", OPTIONS)
def test_a_function_accepts_each_listed_option_at_its_default_and_no_other(name, monkeypatch):
    if name == "verify":  # with no data it would run a whole proof for each option
        monkeypatch.setattr("sqlscore.scoring.proof.verify._check_probes", lambda *_: [])
    listed = parameters_of(name)
    defaults = {key: value.default for key, value in listed.items() if value.default is not value.empty}
    assert [option for option, default in defaults.items() if not is_accepted(name, option, default)] == []
    assert [option for option in (EVERY_OPTION | {"rejects"}) - set(listed) if is_accepted(name, option, None)] == []


def test_help_gives_an_option_s_default_and_meaning():
    text = " ".join(pydoc.plaintext.document(sqlscore.fit).split())
    assert "holdout: float = 0.3" in text
    assert "holdout : default 0.3 Share of each class kept out of the fit" in text
    assert "**options" not in text


def test_a_public_function_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(sqlscore.score)) is sqlscore.score


def test_importing_the_package_loads_no_library():
    code = "import sys, sqlscore; assert not {'duckdb', 'msgspec', 'numpy', 'pandas'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)

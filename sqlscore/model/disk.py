"""Reading small text files, and writing any file so that it is never left half-written."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from glob import glob
from pathlib import Path

from sqlscore.errors import DataError, SqlscoreError

PathLike = str | os.PathLike[str]


def read_text(path: PathLike, what: str, max_bytes: int, error_type: type[SqlscoreError]) -> str:
    """The text of a model or a spec. JSON and TOML are both defined as UTF-8."""
    try:
        with Path(path).open("rb") as file:
            content = file.read(max_bytes + 1)
        if len(content) > max_bytes:
            raise error_type(f"{path} is over the {max_bytes // 10**6} MB limit of a {what}. Check the path.")
        return content.decode("utf-8-sig")
    except OSError as error:
        raise error_type(f"Cannot read {what} {path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise error_type(
            f"{path} is not UTF-8 text, as a {what} must be. Check the path, or save it as UTF-8."
        ) from None


def refuse_overwriting(output: PathLike | None, *inputs: object) -> None:
    """Raise if `output` is a file that one of `inputs` or SQLSCORE_DB names, by path, glob or database URL."""
    if output is None or not Path(output).is_file():
        return
    for source in (
        source for source in (*inputs, os.environ.get("SQLSCORE_DB")) if isinstance(source, str | os.PathLike)
    ):
        name = re.sub(r"^[\w+]+:///([^?]*).*", r"\1", os.fspath(source))
        paths = [name] if os.path.exists(name) else glob(name, recursive=True)
        if any(Path(output).samefile(path) for path in paths):
            raise DataError(f"The output {output} is also an input. Choose another name for the output.")


def check_output(output: PathLike | None, *inputs: object) -> None:
    """Refuse, before long work starts, an output that could not or must not be written."""
    if output is not None and (Path(output).is_dir() or not Path(output).parent.is_dir()):
        raise DataError(f"Cannot write {output}: it is a folder, or its folder does not exist. Check the path.")
    refuse_overwriting(output, *inputs)


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A temporary file beside `path`, which replaces it only if the block succeeds."""
    try:
        if Path(path).is_char_device() or Path(path).is_fifo():  # a device is written to, never replaced
            yield Path(path)
            return
        target = Path(path).resolve()
        scratch = target.with_name(f".{secrets.token_hex(4)}.{target.name}")
        scratch.touch(exist_ok=False)
        try:
            if target.is_file():
                shutil.copymode(target, scratch)
            yield scratch
            with scratch.open("rb+") as file:
                os.fsync(file.fileno())
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise DataError(f"Cannot write {path}: {cause}. Check the folder, its rights and its free space.") from None


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(text.encode())

"""A SAS data set as a source. It is read whole into memory."""

from pathlib import Path
from string import ascii_uppercase
from typing import Any

import numpy as np
import pyarrow as pa

from sqlscore.errors import DataError
from sqlscore.lazy import pd
from sqlscore.model.options import Reading
from sqlscore.model.values import LETTER_CODES
from sqlscore.warehouse.duck import Duck
from sqlscore.warehouse.files.frames import from_arrays, whole_as_integers
from sqlscore.warehouse.files.local import Local

# SAS stores a missing value as a NaN. Its third byte, inverted, says which one it is: either an index into the sequence
# ._ . .A to .Z, or the letter's ASCII code.
LETTERS_BY_TAG = {
    tag: f".{letter}"
    for place, letter in enumerate(f"_.{ascii_uppercase}")
    for tag in (place, ord(letter))
    if letter != "."
}


def read_sas(engine: Duck, name: str, path: Path, reading: Reading) -> Local:
    try:
        frame = pd.read_sas(path, format="sas7bdat", encoding=reading.encoding or "infer")
    except (UnicodeError, LookupError):
        raise DataError(f"Cannot decode the text of {name}. Give its --encoding, such as cp1252.") from None
    except Exception as error:  # a damaged file fails in many ways
        raise DataError(f"Cannot read {name} as SAS data: {error}. Export it again.") from None
    coded = [_with_letter_codes(series) for _, series in frame.items()]
    source = from_arrays(engine, list(map(str, frame.columns)), whole_as_integers(array for array, _ in coded), reading)
    columns = zip(source.columns.values(), coded, strict=True)
    return source.replace(columns={column.name: column.replace(letters=letters) for column, (_, letters) in columns})


def _with_letter_codes(series: Any) -> tuple[pa.Array, tuple[str, ...]]:
    """The column with each special missing value replaced by its numeric code, and the letters that occur in it."""
    if series.dtype != np.float64:
        return pa.array(series, from_pandas=True), ()
    numbers = series.to_numpy(copy=True)
    missing = np.flatnonzero(np.isnan(numbers))
    tags = (~numbers[missing].view(np.uint64) >> 40) & 0xFF
    letters = {tag: LETTERS_BY_TAG[tag] for tag in np.unique(tags).tolist() if tag in LETTERS_BY_TAG}
    for tag, letter in letters.items():
        numbers[missing[tags == tag]] = LETTER_CODES[letter]
    return pa.array(numbers, from_pandas=True), tuple(sorted(set(letters.values())))

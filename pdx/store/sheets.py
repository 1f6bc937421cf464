"""CSV files whose text stays text in a spreadsheet."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from pdx.errors import InputError

_NEEDS_GUARD = re.compile(r"[=@\t\r']|[-+](?![0-9.]+$)")
TEXT_COLUMNS = ("model", "level", "data", "split", "subject", "label", "predicted", "status", "chosen", "feature")


def guard(text: str) -> str:
    """A spreadsheet would run `=1+1`; after an apostrophe it shows it."""
    return f"'{text}" if _NEEDS_GUARD.match(text) else text


def write(file: BinaryIO, parts: Iterable[pd.DataFrame]) -> int:
    """Write frames with the same columns one after another, and count their rows."""
    rows = 0
    for part in parts:
        columns = {guard(name): pa.array(_guarded(part[name]), from_pandas=True) for name in part.columns}
        csv.write_csv(pa.table(columns), file, csv.WriteOptions(include_header=not file.tell(), batch_size=2**16))
        rows += len(part)
    return rows


def _guarded(column: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column
    levels = column.astype("category").cat.remove_unused_categories()
    return levels.cat.rename_categories(lambda text: guard(str(text)))


def read(path: Path, rows: int) -> pd.DataFrame:
    options = csv.ConvertOptions(
        column_types=dict.fromkeys(TEXT_COLUMNS, pa.string()), null_values=[""], strings_can_be_null=True
    )
    with path.open("rb") as file:
        try:
            table = csv.read_csv(file, parse_options=csv.ParseOptions(newlines_in_values=True), convert_options=options)
            file.seek(-1, 2)
            whole = table.num_rows == rows and file.read() == b"\n"
        except pa.ArrowInvalid:
            whole = False
    if not whole:
        raise InputError(f"{path} is cut off or was edited: it should have {rows:,} whole rows. Run its config again")
    numbers = [field.with_type(pa.float64()) if pa.types.is_null(field.type) else field for field in table.schema]
    frame = table.cast(pa.schema(numbers)).to_pandas()
    return frame.assign(**{name: frame[name].str.removeprefix("'") for name in TEXT_COLUMNS if name in frame})

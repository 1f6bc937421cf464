"""A table as it was read: columns of numbers or text, with no meaning given to them yet."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from pdx.arrays import Array
from pdx.data.layout import MISSING, Layout, fold
from pdx.data.limits import MAX_MAGNITUDE
from pdx.data.spec import ColumnRef
from pdx.errors import InputError, unknown

_DATE = re.compile(r"(\d{4}-\d\d-\d\d|\d{1,4}([./-])\d\d?\2(\d\d|\d{4}))([ T]\d.*)?|\d\d?:\d\d(:[\d.]+)?", re.I)
# Wide enough for damaged numbers such as 11.999.200, <0.5, 12% and 120 Hz, which must not pass as categories.
_MEANT_AS_NUMBER = re.compile(r"\W{0,3}\d[\d.,' ]*(e[-+]?\d+)?(\W| \D+)?|\d*[.,]\d+\D+", re.I)


def to_numpy(array: pa.Array, dtype: type, missing: float) -> Array:
    """Read from the buffers, since pyarrow's own conversions take a second to import pandas."""
    span = slice(array.offset, array.offset + len(array))
    validity, data = array.buffers()
    values: Array = np.frombuffer(data, dtype, count=span.stop)[span]
    if not array.null_count:
        return values
    return np.where(np.unpackbits(np.frombuffer(validity, np.uint8), bitorder="little")[span], values, missing)


@dataclass(frozen=True)
class Words:
    """Cells as text, with those that differ only in letter case or spacing taken as one."""

    codes: Array
    """Each row's position in `spellings`, or -1 where the cell is missing."""
    spellings: list[str]
    """In order of first appearance, and as first written."""

    @classmethod
    def merged(cls, codes: Array, texts: list[str]) -> "Words":
        positions = dict.fromkeys(MISSING, -1)
        spellings: list[str] = []
        moved = []
        for text in texts:
            moved.append(positions.setdefault(fold(text), len(spellings)))
            if moved[-1] == len(spellings):
                spellings.append(text)
        return cls(np.array([*moved, -1])[codes], spellings)

    def first_row(self, code: int) -> int:
        return int(np.argmax(self.codes == code))


def tidy(text: str) -> str:
    """Without stray spaces and quotes, and 1.0 as 1, which is all that tells a spreadsheet's copy apart."""
    text = " ".join(text.split()).strip("\"'")
    whole = text.endswith("0") and re.fullmatch(r"(-?\d+)[.,](?!000$)0+", text)  # 2,000 may be thousands
    return whole[1] if whole else text


def number_pattern(decimal: str, grouped: bool) -> re.Pattern[str]:
    mark, other = re.escape(decimal), "," if decimal == "." else "."
    whole = rf"\d+|[1-9]\d{{0,2}}([{other if grouped else ''}'’ ]\d{{3}})+"
    return re.compile(rf"[-+−]?(({whole})({mark}\d*)?|{mark}\d+)(e[-+]?\d+)?|[-+]?inf(inity)?", re.I | re.A)


@dataclass(eq=False)
class Column:
    header: str
    """Empty where the file gives no name."""
    number: int
    cells: pa.Array
    """Floats or strings."""
    decimal: str = "."
    decimal_is_given: bool = False

    @property
    def name(self) -> str:
        return self.header or f"column {self.number}"

    def __str__(self) -> str:
        return f"column {self.header!r}" if self.header else self.name

    @property
    def option(self) -> str:
        """The column as it is typed after an option."""
        return self.header if re.fullmatch(r"[^\W\d][\w.:-]*", self.header) else str(self.number)

    @cached_property
    def words(self) -> Words:
        encoded = self.cells.dictionary_encode()
        texts = [tidy(str(value)) for value in encoded.dictionary.to_pylist()]
        return Words.merged(to_numpy(encoded.indices, np.int32, -1), texts)

    @cached_property
    def _parsed(self) -> tuple[Array, Array | None]:
        """The numbers and, if some cells are text, which of `words` are."""
        if self.cells.type == pa.float64():
            return to_numpy(self.cells, np.float64, np.nan), None
        try:
            if self.decimal == ".":
                self.cells.slice(0, 20).cast(pa.float64())  # a failing cast is slow on a long column
                return to_numpy(self.cells.cast(pa.float64()), np.float64, np.nan), None
        except pa.ArrowInvalid:
            pass
        texts = self.words.spellings
        grouped = self.decimal_is_given or any("." in text and "," in text for text in texts)
        is_number = number_pattern(self.decimal, grouped).fullmatch
        plain = str.maketrans(dict.fromkeys(".,'’ ", "") | {self.decimal: ".", "−": "-"})
        values = np.array([float(text.translate(plain)) if is_number(text) else np.nan for text in texts])
        is_text = np.isnan(values)
        return np.append(values, np.nan)[self.words.codes], is_text if is_text.any() else None

    @property
    def numbers(self) -> Array:
        """NaN where a cell is missing or text."""
        return self._parsed[0]

    @cached_property
    def kind(self) -> str:
        """What the column is meant to hold: "number", "text" or "date"."""
        if self._parsed[1] is None:
            return "number"
        texts = self.words.spellings[:2000]
        if 2 * sum(bool(_DATE.fullmatch(text)) for text in texts) > len(texts):
            return "date"
        mostly_numbers = 2 * np.isfinite(self.numbers).sum() >= (self.words.codes >= 0).sum()
        meant = sum(bool(_MEANT_AS_NUMBER.fullmatch(text)) for text in texts)
        return "number" if mostly_numbers or 2 * meant >= len(texts) else "text"

    @property
    def is_numeric(self) -> bool:
        return self._parsed[1] is None

    @cached_property
    def values(self) -> Array:
        """Floats that are equal where the cells are, and NaN where they are missing."""
        return self.numbers if self.is_numeric else np.where(self.words.codes < 0, np.nan, self.words.codes)

    @cached_property
    def extremes(self) -> tuple[float, float]:
        """The least and greatest of `values`; NaN if the column is empty."""
        return float(np.fmin.reduce(self.values)), float(np.fmax.reduce(self.values))

    def bad_number(self) -> tuple[int, str] | None:
        """The first row that holds no usable number, and what is wrong with it."""
        if (is_text := self._parsed[1]) is not None:
            code = int(np.argmax(is_text))
            return self.words.first_row(code), f"{self.words.spellings[code][:60]!r} is not a number"
        if max(map(abs, self.extremes)) > MAX_MAGNITUDE:
            row = int(np.argmax(np.abs(self.numbers) > MAX_MAGNITUDE))
            return row, f"{self.numbers[row]} is infinite or beyond {MAX_MAGNITUDE}"
        return None


@dataclass(frozen=True)
class Table:
    source: str
    layout: Layout
    columns: list[Column]
    lines: Array
    """Where each row is in the file, counted from 1."""

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {fold(column.name): column for column in self.columns}

    def place(self, row: int, column: Column | None = None) -> str:
        unit = "line" if self.layout.separator else "row"
        return f"{self.source}, {unit} {self.lines[row]}" + (f", {column}" if column else "")

    def get(self, ref: ColumnRef) -> Column | None:
        """A number counts columns, unless it is text and some column has just that name."""
        if isinstance(ref, str) and (column := self.by_name.get(fold(ref))):
            return column
        digits = fold(ref)
        if re.fullmatch("[0-9]{1,9}", digits) and 1 <= int(digits) <= len(self.columns):
            return self.columns[int(digits) - 1]
        return None

    def find(self, ref: ColumnRef, option: str) -> Column:
        if column := self.get(ref):
            return column
        if self.layout.has_header and not fold(ref).isdecimal():
            names = [column.name for column in self.columns]
            raise InputError(f"{self.source}: {option}: {unknown('column', ref, names)}")
        advice = "" if self.layout.has_header else " No header was found; if there is one, add --header LINE."
        raise InputError(
            f"{self.source}: {option}: there is no column {ref!r}. Give a number from 1 to {len(self.columns)}.{advice}"
        )

    def check_numbers(self, column: Column, other_remedy: str = "") -> None:
        if not (bad := column.bad_number()):
            return
        row, fault = bad
        remedy = "Correct the cell, or empty it if the value is missing."
        remedy += " If this row holds units, delete it." * (row == 0 and not column.is_numeric)
        if "," in fault or column.decimal == ",":
            remedy += f" The decimal mark was taken to be {column.decimal!r}; --decimal states it."
        raise InputError(f"{self.place(row, column)}: {fault}. {remedy}{'' if column.is_numeric else other_remedy}")

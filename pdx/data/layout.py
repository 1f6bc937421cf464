"""Working out from its first lines how a text table is laid out."""

import csv
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from pdx.data.spec import DataSpec
from pdx.errors import InputError

_BLANKS = ("", "?", ".", "-", "--", "–", "—", "NA", "N/A", "#N/A", "<NA>", "NaN", "NULL", "--undefined--")
MISSING = frozenset(blank.lower() for blank in _BLANKS)
MISSING_AS_TYPED = sorted(MISSING.union(_BLANKS))
NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")
_FRACTION = re.compile(r"[-+−]?(\d*|\d{1,3}(?:[.,' ]\d{3})+)([.,])\d+([eE][-+]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*")

Rows = list[list[str]]


@dataclass(frozen=True)
class Layout:
    """How a file was read."""

    format: str
    separator: str | None = None
    """A space stands for any run of white space."""
    decimal: str = "."
    has_header: bool = True
    header_line: int | None = None
    title_lines: int = 0
    """Lines skipped above the header, or above the data where there is none."""


def fold(text: object) -> str:
    """Text with its letter case, spacing and Unicode form made irrelevant."""
    return " ".join(unicodedata.normalize("NFKC", str(text)).split()).casefold()


def split(lines: list[str], separator: str, quote: str = '"') -> Rows:
    """Each line's cells; none for a line that holds nothing."""
    reader = csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True)
    rows = ([cell.strip() for cell in row] for row in reader)
    return [row if any(row) else [] for row in rows]


def usual_width(rows: Rows) -> int:
    """The commonest length, judged first by the rows with numbers, since titles may outnumber them."""
    with_numbers = [row for row in rows if any(map(NUMBER.fullmatch, row))]
    widths = Counter(len(row) for row in with_numbers or rows if row)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def find_separator(lines: list[str]) -> str:
    """The one that cuts the most numbers out of equally long rows."""
    lines = [line[:5000] for line in lines[:100]]
    cut_short = any(len(line) == 5000 for line in lines)

    def merit(separator: str) -> tuple[int, int]:
        rows = [row for row in split(lines, separator) if row]
        width = usual_width(rows)
        alike = [row for row in rows if len(row) > 1 and (cut_short or len(row) == width)]
        if 3 * len(alike) < len(rows):
            return 0, 0
        return sum(bool(NUMBER.fullmatch(cell)) for row in alike for cell in row), len(alike)

    merits = {separator: merit(separator) for separator in "\t;|,"}
    if not any(merits[separator][1] for separator in "\t;|"):
        lines = [" ".join(line.split()) for line in lines]
        merits[" "] = merit(" ")
    best = max(merits, key=merits.__getitem__)
    return best if merits[best][1] else ","


def find_header(rows: Rows, spec: DataSpec) -> tuple[int | None, int]:
    """The positions of the header, if there is one, and of the first row of data."""
    if spec.header:
        return spec.header - 1, spec.header
    width = usual_width(rows)
    full = [i for i, row in enumerate(rows) if len(row) == width]
    numeric = _numeric_columns([rows[i] for i in full[len(full) // 2 :][:9]])

    def lead_of_numbers(row: list[str]) -> int:
        cells = [row[j] for j in numeric if j < len(row) and row[j].lower() not in MISSING]
        return sum(1 if NUMBER.fullmatch(cell) else -1 for cell in cells)

    first = next((i for i in full if lead_of_numbers(rows[i]) > 0), full[0])
    if spec.header is None:
        # Group titles and units repeat or leave gaps, so the names are the row with the most different cells.
        variety = {i: len(set(row) - {""}) for i, row in enumerate(rows[:first]) if lead_of_numbers(row) < 0}
        header = max(reversed(variety), key=variety.__getitem__, default=None)
        if header is not None and 2 * variety[header] > sum(map(any, zip(*(rows[i] for i in full), strict=True))):
            return header, header + 1
        if _names_columns(rows[first], [rows[i] for i in full if i > first], bool(numeric), spec):
            return first, first + 1
    # A damaged first row must stay in the data, to be reported, and not pass as a title.
    return None, next((i for i, row in enumerate(rows[:first]) if any(map(NUMBER.fullmatch, row))), first)


def _numeric_columns(rows: Rows) -> list[int]:
    columns = ([cell for cell in cells if cell.lower() not in MISSING] for cells in zip(*rows, strict=True))
    return [j for j, cells in enumerate(columns) if 2 * sum(bool(NUMBER.fullmatch(c)) for c in cells) > len(cells)]


def _names_columns(row: list[str], below: Rows, has_numbers: bool, spec: DataSpec) -> bool:
    """Whether a row is a header although, like the data, it is mostly numbers or all text."""
    named = {fold(ref) for ref in (spec.label, spec.subject_column) if ref and not str(ref).isdecimal()}
    if named.intersection(map(fold, row)):
        return True
    if not has_numbers:
        return not any(cell == other[j] for other in below for j, cell in enumerate(row))
    names = row if row[0] else row[1:]
    counts_up = any(names == [str(j + base) for j in range(len(names))] for base in (0, 1))
    return counts_up and len(names) > 3 and bool(below)  # as pandas names columns


def find_decimal(source: str, rows: Rows, first_line: int, separator: str) -> str:
    """The mark that most numbers use, not counting those such as 1,234 that can be read both ways."""
    votes: Counter[str] = Counter()
    doubtful: dict[str, tuple[int, str]] = {}
    cells = ((line, cell) for line, row in enumerate(rows, first_line) for cell in row[:500])
    for line, cell in islice(cells, 5000):
        if match := _MAYBE_THOUSANDS.fullmatch(cell):
            doubtful.setdefault(match[1], (line, cell))
        elif match := _FRACTION.fullmatch(cell):
            votes[match[2]] += 1
    if votes:
        return votes.most_common(1)[0][0]
    # A dot is in doubt only beside semicolons, which come from the countries where it groups thousands.
    if doubt := doubtful.get(",") or (separator == ";" and doubtful.get(".")):
        raise InputError(
            f"{source}, line {doubt[0]}: {doubt[1]!r} may have decimals or thousands. "
            "Name the decimal mark with --decimal , or --decimal ."
        )
    return "."

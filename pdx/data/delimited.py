"""Reading text whose cells are set apart by a separator."""

import csv
import io
import re
from itertools import islice

import pyarrow as pa
import pyarrow.csv
from bs4.dammit import UnicodeDammit

from pdx.data import layout
from pdx.data.layout import Layout, Rows
from pdx.data.limits import check_shape
from pdx.data.spec import DataSpec
from pdx.errors import InputError

_USUAL_ENCODINGS = ["utf-8", "cp1252", "latin-1"]
_SAMPLE_LINES = 300
_SAMPLE_BYTES = 200_000


def to_utf8(data: bytes, spec: DataSpec) -> bytes:
    """The text, with plain line ends."""
    if not data.strip(b"\xef\xbb\xbf\xff\xfe\0"):
        return b""
    text = UnicodeDammit(data, [spec.encoding] if spec.encoding else [], user_encodings=_USUAL_ENCODINGS).unicode_markup
    data = (text or "").encode(errors="replace")
    if b"\0" in data:
        raise InputError(
            f"{spec.path}: this is not a table in a known format and encoding. Save it as CSV (UTF-8), "
            "xlsx, ARFF or Parquet, or name its encoding, as in --encoding cp1251."
        )
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"<" in data and (marker := re.search(rb"\n<{7} ", b"\n" + data)):
        line = data.count(b"\n", 0, marker.start()) + 1
        raise InputError(f"{spec.path}, line {line}: a merge-conflict marker. Resolve the conflict first.")
    return data.removesuffix(b"\x1a")


def read_delimited(
    data: bytes, spec: DataSpec, separator: str | None = None, names: list[str] | None = None, quote: str = '"'
) -> tuple[Layout, list[str], pa.Table, int]:
    """The layout, the names (empty where there are none), the cells and the line on which they start."""
    skipped = max((spec.header or 1) - 1, len(data) - len(data.lstrip(b"\n")))
    separator = separator or layout.find_separator(_sample(data, skipped)[skipped:])
    if separator == " ":
        data = b"\n".join(b" ".join(line.split()) for line in data.split(b"\n"))
    lines = _sample(data, skipped)
    rows = layout.split(lines, separator, quote)
    check_shape(spec.path, data.count(b"\n"), layout.usual_width(rows[-3:]))
    if not any(rows):
        raise InputError(f"{spec.path}: the file is empty. Give a table with a row for each recording.")

    header, start = (None, 0) if names else layout.find_header(rows, spec)
    body = rows[start:]
    if not any(body):
        raise InputError(f"{spec.path}: there are no rows of data after line {start}. Is the file cut off?")
    names = names or _fit_names([] if header is None else rows[header], body, separator)
    decimal = spec.decimal or layout.find_decimal(spec.path, body, start + 1, separator)
    found = Layout(
        "text",
        separator,
        decimal,
        has_header=any(names),
        header_line=None if header is None else header + 1,
        title_lines=start if header is None else header,
    )

    reader = csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True)
    title_lines = max((reader.line_num for _ in islice(reader, start)), default=0)  # a name may span lines
    offset = sum(len(line.encode()) for line in lines[:title_lines])
    try:
        measured = _measured_columns(names, body, decimal, spec)
        cells = _parse(memoryview(data)[offset:], found, quote, len(names), measured)
    except pa.ArrowInvalid:
        cells = _parse_as_text(data[offset:], found, quote, len(names), spec.path, title_lines + 1)
    # An open quote in the last column would swallow the rest of the file without a complaint.
    last = cells.columns[-1][-1].as_py()
    if isinstance(last, str) and "\n" in last and data.count(quote.encode()) % 2:
        raise InputError(f"{spec.path}, line {title_lines + len(cells)}: a quote is never closed. Close it.")
    return found, names, cells, title_lines + 1


def _sample(data: bytes, skipped: int) -> list[str]:
    """The first lines: fewer where they are long."""
    stream = io.BytesIO(data)
    lines = [*islice(stream, min(skipped, len(data)) + 12), *stream.readlines(_SAMPLE_BYTES)[:_SAMPLE_LINES]]
    return [line.decode() for line in lines]


def _fit_names(names: list[str], body: Rows, separator: str) -> list[str]:
    """A name for each column. Rows that still do not fit are reported when they are parsed."""
    width = layout.usual_width(body)
    if not any(names[width:]):
        names = names[:width]
    if not names or not any(cell for row in body for cell in row[len(names) :]):
        return names + [""] * (width - len(names))
    if len(names) == width - 1 and separator in " \t":  # R gives its row names no header
        return ["", *names]
    return names


def _measured_columns(names: list[str], body: Rows, decimal: str, spec: DataSpec) -> set[int]:
    """Columns to parse straight into floats. The others stay text for now, so that ids keep their zeros."""
    subject = layout.fold(spec.subject)
    return {
        j
        for row in [row for row in body if len(row) == len(names)][:5]
        for j, cell in enumerate(row)
        if cell.count(decimal) == 1 and layout.NUMBER.fullmatch(cell)
    } - {j for j, name in enumerate(names) if subject in (layout.fold(name), str(j + 1))}


def _parse(data: bytes | memoryview, found: Layout, quote: str, width: int, measured: set[int]) -> pa.Table:
    types = {str(j): pa.float64() if j in measured else pa.string() for j in range(width)}
    return pyarrow.csv.read_csv(
        pa.BufferReader(pa.py_buffer(data)),
        # Every block costs a little for each column, so wide tables get long blocks.
        pyarrow.csv.ReadOptions(column_names=list(types), block_size=min(max(2**21, width * 2**12), 2**27)),
        # Empty lines stay, so that a row's position gives its line.
        pyarrow.csv.ParseOptions(
            delimiter=found.separator, quote_char=quote, newlines_in_values=True, ignore_empty_lines=False
        ),
        pyarrow.csv.ConvertOptions(
            column_types=types,
            null_values=layout.MISSING_AS_TYPED,
            strings_can_be_null=True,
            decimal_point=found.decimal,
        ),
    )


def _parse_as_text(data: bytes, found: Layout, quote: str, width: int, source: str, line: int) -> pa.Table:
    """The slower way, for a file with untidy cells, or to find the line that is wrong."""
    separator = found.separator or ","
    data = re.sub(rb"\n[ \t,;|]+(?=\n|\Z)", b"\n", b"\n" + data)[1:]
    if quote.encode() in data and separator != " ":
        data = re.sub(re.escape(separator.encode()) + b" +" + quote.encode(), (separator + quote).encode(), data)
    try:
        return _parse(data, found, quote, width, set())
    except pa.ArrowInvalid as error:
        reader = csv.reader(map(bytes.decode, io.BytesIO(data)), delimiter=separator, quotechar=quote)
        start = line
        for row in reader:
            if row and len(row) != width:
                cut_off = len(row) < width and not any(reader)
                advice = "The file seems cut off; copy it again" if cut_off else "Check its separators and quotes"
                raise InputError(
                    f"{source}, line {start}: expected {width} cells but found {len(row)}. "
                    f"{advice}, or delete the line."
                ) from None
            start = line + reader.line_num
        raise csv.Error("a line is too long") from error

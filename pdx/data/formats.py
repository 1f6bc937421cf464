"""Workbooks and ARFF files become delimited text; Parquet files and DataFrames become Arrow columns."""

import csv
import io
import re
import warnings
import zipfile
from typing import Any

import pyarrow as pa

from pdx.data import limits
from pdx.data.layout import fold
from pdx.data.spec import DataSpec
from pdx.errors import InputError, listing, unknown

ARFF_START = re.compile(rb"(?:[ \t]*+(?:%[^\n]*+)?\n)*+[ \t]*@relation\b", re.I)
_ARFF_ATTRIBUTE = re.compile(r"""^[ \t]*@attribute\s+(?:'(.*?)'\s|"(.*?)"\s|([^\s{]+))""", re.I | re.M)


def workbook_as_csv(data: bytes, spec: DataSpec) -> bytes:
    """Text goes through the same search for titles, header and numbers; floats survive it exactly."""
    from python_calamine import CalamineWorkbook

    try:
        if data.startswith(b"PK"):
            _check_workbook_size(data, spec.path)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # on merged cells, unused
            sheets = {name: workbook.get_sheet_by_name(name) for name in workbook.sheet_names}
    except InputError:
        raise
    except Exception as error:  # a damaged archive fails in a dozen ways
        raise InputError(f"{spec.path}: the workbook is cut off or damaged ({error}). Save it again.") from None

    def as_text(cell: object) -> object:
        return repr(cell).removesuffix(".0").replace(".", spec.decimal or ".") if type(cell) is float else cell

    rows = _choose_sheet(sheets, spec).to_python(skip_empty_area=False)
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(as_text, row) for row in rows)
    return text.getvalue().replace("\r", "").encode()


def _check_workbook_size(data: bytes, source: str) -> None:
    """A small archive can unpack to any size, and one far-off cell makes a sheet as large as its corner."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.check_size(source, unpacked, limits.MAX_UNPACKED_WORKBOOK_BYTES, "unpacked bytes")
        for name in archive.namelist():
            with archive.open(name) as member:
                corner = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', member.read(4096))
            if corner:
                width = sum((letter - 64) * 26**i for i, letter in enumerate(reversed(corner[1])))
                limits.check_size(source, width * int(corner[2]), limits.MAX_WORKBOOK_CELLS, "cells in a sheet")


def _choose_sheet(sheets: dict[str, Any], spec: DataSpec) -> Any:
    if spec.sheet is None or len(sheets) == 1:
        filled = [name for name, sheet in sheets.items() if sheet.height > 1 and sheet.width > 1]
        if len(filled) > 1:
            raise InputError(f"{spec.path}: several sheets hold data ({listing(filled)}). Add --sheet NAME.")
        if not sheets:
            raise InputError(f"{spec.path}: the workbook has no sheets. Save it again.")
        return sheets[filled[0]] if filled else max(sheets.values(), key=lambda sheet: sheet.height)
    choices = {str(number): name for number, name in enumerate(sheets, 1)} | {fold(n): n for n in sheets}
    if fold(spec.sheet) not in choices:
        raise InputError(f"{spec.path}: --sheet: {unknown('sheet', spec.sheet, sheets)}")
    return sheets[choices[fold(spec.sheet)]]


def split_arff(data: bytes, source: str) -> tuple[list[str], bytes]:
    """The attributes' names, and the file with all but its data blanked, so that lines keep their numbers."""
    head, *rest = re.split(rb"(?im)^[ \t]*@data[ \t]*$", data, maxsplit=1)
    names = ["".join(spellings) for spellings in _ARFF_ATTRIBUTE.findall(head.decode())]
    if not rest or not names:
        raise InputError(f"{source}: the ARFF file lacks its @attribute or @data lines. Is it cut off?")
    if re.search(rb"\n[ \t]*\{", rest[0]):
        raise InputError(f"{source}: sparse ARFF is not supported. Save it as dense ARFF or as CSV.")
    return names, b"\n" * head.count(b"\n") + re.sub(rb"\n[ \t]*%.*", b"\n", rest[0])


def read_parquet(data: bytes, source: str) -> pa.Table:
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(pa.BufferReader(data))
        limits.check_shape(source, file.metadata.num_rows, file.metadata.num_columns)
        table = file.read()
        table.validate(full=True)
        return _floats_and_strings(table.column_names, table.columns, source)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        reason = " ".join(str(error).split())
        raise InputError(f"{source}: the Parquet file is cut off or damaged ({reason}). Save it again.") from None


def read_frame(frame: Any, source: str) -> pa.Table:
    limits.check_shape(source, *frame.shape)
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = [
        pa.array(series if series.dtype.kind in "iuf" else series.astype("string"), from_pandas=True)
        for _, series in frame.items()
    ]
    return _floats_and_strings([str(name) for name in frame.columns], columns, source)


def _floats_and_strings(names: list[str], columns: list[Any], source: str) -> pa.Table:
    """Integers become text, like those of a text file, since a long id does not fit into a float."""
    plain = []
    for name, cells in zip(names, columns, strict=True):
        try:
            plain.append(cells.cast(pa.float64() if pa.types.is_floating(cells.type) else pa.string()))
        except pa.ArrowException:
            raise InputError(f"{source}: column {name!r} holds {cells.type}. Save the table without it.") from None
    return pa.Table.from_arrays(plain, names)

"""From a file of any supported format, or a DataFrame, to a Table."""

import csv
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from pdx.data import formats, limits
from pdx.data.delimited import read_delimited, to_utf8
from pdx.data.layout import Layout, fold
from pdx.data.spec import DataSpec
from pdx.data.table import Column, Table
from pdx.errors import InputError


def read(spec: DataSpec, frame: Any = None) -> Table:
    if frame is not None:
        cells = formats.read_frame(frame, spec.path)
        return _table(spec, Layout("DataFrame"), cells.column_names, _contiguous(cells.columns), 1)
    try:
        layout, names, cells, first_line = _read_file(spec)
    except csv.Error as error:
        raise InputError(f"{spec.path}: this is not a table ({error}). Check its quotes and format.") from None
    chunked = cells.columns
    del cells
    return _table(spec, layout, names, _contiguous(chunked), first_line)


def _contiguous(chunked: list[pa.ChunkedArray]) -> list[pa.Array]:
    """Empties the list as it goes, so that the table is never in memory twice."""
    arrays = []
    while chunked:
        arrays.append(chunked.pop().combine_chunks())
    pa.default_memory_pool().release_unused()
    return arrays[::-1]


def _read_file(spec: DataSpec) -> tuple[Layout, list[str], pa.Table, int]:
    """The content decides the format, since names such as `.data` and `.txt` say nothing."""
    data = _read_bytes(spec)
    if data.startswith(b"PAR1") and (b"\0" in data or spec.file.suffix == ".parquet"):
        cells = formats.read_parquet(data, spec.path)
        return Layout("Parquet"), cells.column_names, cells, 1
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        layout, names, cells, line = read_delimited(formats.workbook_as_csv(data, spec), spec, ",")
        return replace(layout, format="workbook", separator=None), names, cells, line
    data = to_utf8(data, spec)
    if formats.ARFF_START.match(data):
        names, data = formats.split_arff(data, spec.path)
        layout, names, cells, line = read_delimited(data, spec, ",", names, quote="'" if b"'" in data else '"')
        return replace(layout, format="ARFF"), names, cells, line
    return read_delimited(data, spec)


def _read_bytes(spec: DataSpec) -> bytes:
    try:
        if spec.file.is_dir():
            raise InputError(f"{spec.path}: this is a folder. Name the table's file.")
        if spec.file.exists() and not spec.file.is_file():
            raise InputError(f"{spec.path}: this is not an ordinary file. Save the table to one first.")
        limits.check_size(spec.path, spec.file.stat().st_size, limits.MAX_BYTES, "bytes")
        return spec.file.read_bytes()
    except OSError as error:
        raise InputError(f"{spec.path}: {error.strerror}. Check the path and its permissions.") from None


def _table(spec: DataSpec, layout: Layout, names: list[str], cells: list[pa.Array], first_line: int) -> Table:
    def columns_of(cells: list[pa.Array]) -> list[Column]:
        return [
            Column(" ".join(name.split()), number, values, layout.decimal, spec.decimal is not None)
            for number, (name, values) in enumerate(zip(names, cells, strict=True), 1)
        ]

    if not cells or not len(cells[0]):
        raise InputError(f"{spec.path}: the table is empty. Give one with a row for each recording.")
    columns = columns_of(cells)
    empty = np.ones(len(cells[0]), bool)
    for column in columns:
        empty &= np.isnan(column.values)
        if not empty.any():
            break
    else:
        if empty.all():
            raise InputError(f"{spec.path}: every cell is empty. Give a table with a row for each recording.")
        bits = pa.py_buffer(np.packbits(~empty, bitorder="little"))
        filled = pa.Array.from_buffers(pa.bool_(), len(empty), [None, bits])
        columns = columns_of([values.filter(filled) for values in cells])
    table = Table(spec.path, layout, columns, np.flatnonzero(~empty) + first_line)
    for column in columns:
        if (other := table.by_name[fold(column.name)]) is not column:
            raise InputError(
                f"{spec.path}: columns {column.number} and {other.number} are both named {column.name!r}. "
                "Rename one; or, if that row is not the header, add --header LINE (0 for none)."
            )
    return table

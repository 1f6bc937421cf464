import pytest

from pdx.data import DataSpec


@pytest.fixture
def table(tmp_path):
    """Writes text or bytes to a file and gives its spec, with the label in `y` unless told otherwise."""

    def write(content, file="table.csv", **options):
        path = tmp_path / file
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return DataSpec(path=str(path), **{"label": "y", **options})

    return write


@pytest.fixture
def columns(table):
    """The same, from a dict of columns."""

    def write(cells, with_header=True, **options):
        rows = [list(cells)] * with_header + list(zip(*cells.values(), strict=True))
        return table("".join(",".join(map(str, row)) + "\n" for row in rows), **options)

    return write

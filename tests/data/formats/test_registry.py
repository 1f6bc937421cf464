"""A new format or source is one registered function, or one new file."""

import importlib
import sys

import pyarrow as pa
import pyarrow.ipc
import pytest

from pdx.core.registry import import_all
from pdx.data import DataSpec, load, survey
from pdx.data import formats as sources
from pdx.data.formats import Cells, source
from pdx.data.formats.base import SOURCES
from pdx.errors import InputError

CSV = "id,a,y\n7,1.5,healthy\n7,,healthy\n8,2.5,PD\n"
ARROW = pa.table({"id": [7, 7, 8], "a": [1.5, None, 2.5], "y": ["healthy", "healthy", "PD"]})
FEATHER_MODULE = """
import pyarrow.ipc

from pdx.data.formats.base import Cells, InputFile, source


@source(recognises=lambda file: file.head.startswith(b"ARROW1"))
def feather(file: InputFile) -> Cells:
    table = pyarrow.ipc.open_file(file.read_bytes()).read_all()
    return Cells.from_arrow(table, "Feather", file.spec.path)
"""


@pytest.fixture(autouse=True)
def _forget_added_sources():
    built_in = set(SOURCES)
    yield
    for name in set(SOURCES) - built_in:
        del SOURCES[name]
    sys.modules.pop("pdx.data.formats.feather", None)


def test_a_new_file_in_the_package_adds_a_format(table, tmp_path, monkeypatch):
    path = tmp_path / "voices.bin"
    with pyarrow.ipc.new_file(str(path), ARROW.schema) as writer:
        writer.write_table(ARROW)
    spec = DataSpec(path=str(path), label="y", subject="id")
    with pytest.raises(InputError, match=r"a Feather .* which pdx does not read"):
        load(spec)

    # A second folder on the package's path stands in for its own, which a test must not write to.
    folder = tmp_path / "more_sources"
    folder.mkdir()
    (folder / "feather.py").write_text(FEATHER_MODULE)
    monkeypatch.setattr(sources, "__path__", [*sources.__path__, str(folder)])
    importlib.invalidate_caches()
    import_all(sources.__name__)

    assert load(spec).sha256 == load(table(CSV, subject="id")).sha256
    assert survey(spec).table.layout.format == "Feather"


def test_a_source_may_be_a_folder_and_its_table_is_guarded_like_any_other(as_in_file, tmp_path):
    @source(recognises=lambda file: file.spec.file.is_dir())
    def file_sizes(file):
        paths = sorted(file.spec.file.glob("*/*.wav"), key=str)
        columns = {
            "file": [path.stem for path in paths],
            "folder": [path.parent.name for path in paths],
            "size": [path.stat().st_size for path in paths],
        }
        return Cells.from_arrow(pa.table(columns), "recordings", file.spec.path)

    for name, size in [("PD/a", 5), ("PD/b", 2), ("healthy/c", 3)]:
        path = tmp_path / f"{name}.wav"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(bytes(size))

    data = load(DataSpec(path=str(tmp_path), label="folder", subject="none"))
    assert as_in_file(data)[0].tolist() == [[5], [2], [3]]
    assert as_in_file(data)[1] == [1, 1, 0]
    assert "Left out column 'file'" in " ".join(data.notes)

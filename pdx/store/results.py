"""A result folder, as its readers see it."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from pdx.errors import InputError
from pdx.store import sheets

FORMAT = 1
MANIFEST = "run.json"
_SHAPE = {"format": int, "config": dict, "versions": dict, "tables": dict} | dict.fromkeys(
    ["data", "entries", "notices", "files"], list
)


class Results:
    """A finished run. Its tables are pandas DataFrames, read when first asked for."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.run = read_manifest(self.folder)
        self._tables: dict[str, pd.DataFrame] = {}
        self._parts: dict[str, dict[tuple[str, ...], pd.DataFrame]] = {}

    def __repr__(self) -> str:
        return f"Results({str(self.folder)!r})"

    @property
    def summary(self) -> pd.DataFrame:
        """A row for each model and level: means over the repeats, with their spread."""
        return self.table("summary")

    @property
    def repeats(self) -> pd.DataFrame:
        """Every metric of each repeat."""
        return self.table("repeats")

    @property
    def fits(self) -> pd.DataFrame:
        """A row for each training: its cost, its status, what it chose and how it scored."""
        return self.table("fits")

    @property
    def predictions(self) -> pd.DataFrame:
        """Every test row's score."""
        return self.table("predictions")

    @property
    def config(self) -> dict[str, Any]:
        return self.run["config"]

    @property
    def entries(self) -> list[dict[str, Any]]:
        """Each model on each table and split. `model` is its name in every CSV file."""
        return self.run["entries"]

    @property
    def title(self) -> str:
        return self.config.get("title") or self.config["name"]

    def settings_of(self, entry: dict[str, Any]) -> dict[str, Any]:
        return self.config["models"][entry["row"]]

    def has(self, name: str) -> bool:
        return name in self.run["tables"]

    def table(self, name: str) -> pd.DataFrame:
        """The CSV file of this name."""
        if name not in self._tables:
            path = self.folder / f"{name}.csv"
            if not self.has(name) or not path.is_file():
                raise InputError(f"{path} is missing. `pdx run {self.folder / 'config.yaml'}` makes this folder again")
            self._tables[name] = sheets.read(path, self.run["tables"][name])
        return self._tables[name]

    def rows_of(self, name: str, entry: dict[str, Any], level: str | None = None) -> pd.DataFrame:
        """An entry's part of a table, at one level where the table has two: by default its split's own."""
        table = self.table(name)
        if name not in self._parts:
            self._parts[name] = dict(iter(table.groupby(["model", "level"] if "level" in table else ["model"])))
        key = (entry["model"], level or entry["level"]) if "level" in table else (entry["model"],)
        return self._parts[name][key] if key in self._parts[name] else table[:0]


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"{folder} is not a result folder: it has no {MANIFEST}. `pdx run CONFIG` makes one")
    try:
        run = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        run = None
    if isinstance(run, dict) and isinstance(run.get("format"), int) and run["format"] > FORMAT:
        raise InputError(f"{path} has format {run['format']}, and this pdx reads up to {FORMAT}. Upgrade pdx")
    if not isinstance(run, dict) or not all(isinstance(run.get(key), kind) for key, kind in _SHAPE.items()):
        raise InputError(f"{path} is cut off or damaged. Move the folder away, and run its config.yaml again")
    return run


def write_manifest(folder: Path, run: dict[str, Any]) -> None:
    files = sorted({path.name for path in folder.iterdir()} | {MANIFEST})
    text = json.dumps({"format": FORMAT} | run | {"files": files}, indent=1, ensure_ascii=False)
    (folder / MANIFEST).write_text(text + "\n", encoding="utf-8")


def folders_in(parent: Path) -> list[Path]:
    return sorted(path.parent for path in parent.glob(f"*/{MANIFEST}") if not path.parent.name.startswith("."))

"""Where a run keeps its work until it is whole: a hidden, locked folder beside the result folder."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from filelock import FileLock, Timeout

from pdx.errors import InputError, listing
from pdx.store import archive
from pdx.store.results import MANIFEST, read_manifest

_LITTER = {".DS_Store", "Thumbs.db"}


class Workspace:
    def __init__(self, out: Path, key: str) -> None:
        self.out = out.resolve()
        self.home = self.out.parent / f".{self.out.name}.unfinished"
        self.saved, self.draft, self.previous = (self.home / name for name in (key, "draft", "previous"))

    def has(self, task: str) -> bool:
        """After a power cut, a saved file may have its name and not all its bytes."""
        with suppress(OSError, BadZipFile), ZipFile(self.saved / task) as members:
            return members.testzip() is None
        return False

    def save(self, task: str, outcome: Any) -> None:
        archive.write(self.saved / task, outcome, durable=False)

    def load(self, task: str) -> Any:
        return archive.read(self.saved / task)

    def publish(self) -> None:
        """Two renames put the draft in place. If the run dies between them, the next one undoes the first."""
        self.check_replaceable()
        if self.out.exists():
            self.out.rename(self.previous)
        self.draft.rename(self.out)

    def check_replaceable(self) -> None:
        out = self.out
        if not out.exists():
            return
        if not out.is_dir():
            raise InputError(f"{out} is a file. Give --out a folder")
        ours = read_manifest(out)["files"] if (out / MANIFEST).is_file() else []
        if others := sorted({path.name for path in out.iterdir()} - {*ours, *_LITTER}):
            raise InputError(
                f"{out} holds files that pdx did not write ({listing(others, 3)}), and a run replaces the whole "
                "folder. Move them, or give --out a new folder"
            )
        if out == Path.cwd() or out.is_mount():
            raise InputError(f"{out} is in use and cannot be replaced. Give --out a new folder inside or beside it")
        if not os.access(out, os.W_OK):
            raise InputError(f"{out} is read-only. Give --out a folder that you can write to")

    def restore_previous(self) -> None:
        if self.previous.exists() and not self.out.exists():
            self.previous.rename(self.out)


@contextmanager
def claim(out: Path, key: str) -> Iterator[Workspace]:
    """Work that was saved under another `key` is never reused."""
    space = Workspace(out, key)
    space.check_replaceable()
    space.home.mkdir(parents=True, exist_ok=True)
    lock = FileLock(space.home / "lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"another pdx run is writing {out}. Wait for it, or give --out another folder") from None
    finished = False
    try:
        space.restore_previous()
        for stale in (space.draft, space.previous):
            shutil.rmtree(stale, ignore_errors=True)
        space.saved.mkdir(exist_ok=True)
        space.draft.mkdir()
        yield space
        space.publish()
        finished = True
    finally:
        space.restore_previous()
        worth_keeping = not finished and any(space.home.glob("*/*.npz"))
        # The lock goes last, or the next run could start in a folder that is still being emptied.
        for spent in [space.draft] if worth_keeping else [*space.home.glob("*/"), space.home]:
            shutil.rmtree(spent, ignore_errors=True)
        lock.release()

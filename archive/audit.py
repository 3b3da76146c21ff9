"""The append-only log, one JSON line a change. A change has happened once its line is whole on disk."""

import hashlib
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from archive.errors import ArchiveError
from archive.files import sync_folder
from archive.records import Change

FORMAT = 1
_CHANGE = TypeAdapter(Change)


@dataclass(frozen=True)
class Position:
    offset: int = 0
    head: str = ""


class AuditLog:
    def __init__(self, path: Path) -> None:
        self._path = path

    def size(self) -> int:
        try:
            return self._path.stat().st_size
        except FileNotFoundError:
            return 0

    def append(self, change: Change, after: Position) -> None:
        at = datetime.now(UTC).isoformat(timespec="milliseconds")
        body = _CHANGE.dump_python(change, mode="json", exclude_defaults=True)
        entry = {"format": FORMAT, "at": at, "change": body, "hash": _link(after.head, at, body)}
        with os.fdopen(os.open(self._path, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
            # Whatever lies beyond is half a line from a crash or a full disk.
            file.truncate(after.offset)
            file.seek(after.offset)
            file.write(json.dumps(entry, ensure_ascii=False).encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())
        if not after.offset:
            sync_folder(self._path.parent)

    def read(self, position: Position) -> Iterator[tuple[Change, Position]]:
        size = self.size()
        if size < position.offset:
            raise ArchiveError(f"{self._path} is shorter than it was. Restore it from a backup.")
        if size == position.offset:
            return
        with self._path.open("rb") as file:
            file.seek(position.offset)
            for line in file:
                if line.endswith(b"\n"):
                    change, head = self._parse(line, position)
                    position = Position(position.offset + len(line), head)
                    yield change, position

    def _parse(self, line: bytes, position: Position) -> tuple[Change, str]:
        try:
            entry = json.loads(line)
            if entry["format"] > FORMAT:
                raise ArchiveError(f"{self._path} was written by a newer Postroom. Upgrade this one.")
            if entry["hash"] == _link(position.head, entry["at"], entry["change"]):
                return _CHANGE.validate_python(entry["change"]), entry["hash"]
        except (ValueError, KeyError, TypeError):
            pass
        raise ArchiveError(f"{self._path} is damaged in the line at byte {position.offset}. Restore it from a backup.")


def _link(head: str, at: str, change: Any) -> str:
    """The change enters by its digest, so that its content could be erased without breaking the chain."""
    digest = hashlib.sha256(json.dumps(change, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
    return hashlib.sha256(f"{head} {at} {digest}".encode()).hexdigest()

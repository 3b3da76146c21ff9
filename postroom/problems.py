"""What is wrong just now, for the log and for `postroom status`."""

import contextlib
import logging
import sqlite3

from archive.catalog import Catalog

_PREFIX = "problem: "

log = logging.getLogger(__name__)


def recorded_problems(catalog: Catalog) -> dict[str, str]:
    return {name.removeprefix(_PREFIX): text for name, text in catalog.notes().items() if name.startswith(_PREFIX)}


class Problems:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._known: dict[str, str | None] = {}

    @property
    def any(self) -> bool:
        return any(self._known.values())

    def report(self, activity: str, error: BaseException | None) -> None:
        """Logs only changes, so that a long outage takes two lines."""
        text = str(error) if error else None
        if activity in self._known and self._known[activity] == text:
            return
        if text:
            log.error("%s failed: %s", activity, text)
        elif self._known.get(activity):
            log.info("%s works again.", activity)
        self._known[activity] = text
        # A full disk cannot take the news that it is full.
        with contextlib.suppress(sqlite3.OperationalError):
            self._catalog.set_note(_PREFIX + activity, text)

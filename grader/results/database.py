"""The one SQLite file in which a results folder remembers everything.

It has the rollback journal and not WAL, since course folders live on network disks. SQLite does not notice
every kind of damage, so each row has a digest of its data, which is checked on reading.
"""

import gzip
import json
import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar

from grader.cache import digest
from grader.errors import GraderError, UsageError
from grader.model.codec import decode, encode

T = TypeVar("T")

WAIT_SECONDS = 60.0
"""How long to wait for another program that is writing."""

_SCHEMA = """
-- Which assignment the visible files are about, and whether its last run finished. It has one row.
CREATE TABLE state (id INTEGER PRIMARY KEY, data BLOB, digest TEXT);
-- Each assignment's last run. The revision tells an open desk that there is a new one.
CREATE TABLE runs (assignment TEXT PRIMARY KEY, revision INTEGER, data BLOB, digest TEXT);
-- What each student's result was made from: in the last finished run, and since.
CREATE TABLE students (
    assignment TEXT, id BLOB, is_finished INTEGER, data BLOB, digest TEXT,
    PRIMARY KEY (assignment, id, is_finished)
);
-- What staff decided, as JSON text.
CREATE TABLE actions (
    assignment TEXT, number INTEGER, data TEXT, digest TEXT, PRIMARY KEY (assignment, number)
);
CREATE TRIGGER actions_are_never_changed BEFORE UPDATE ON actions
    BEGIN SELECT RAISE(ABORT, 'decisions are only ever added'); END;
CREATE TRIGGER actions_are_never_deleted BEFORE DELETE ON actions
    BEGIN SELECT RAISE(ABORT, 'decisions are only ever added'); END;
-- Work, results before adjustment, plans, spreadsheets and comparisons.
CREATE TABLE files (name TEXT PRIMARY KEY, data BLOB, digest TEXT);
-- Every version of a visible file that the grader wrote. Any other is somebody's edit.
CREATE TABLE written (path TEXT, checksum INTEGER, PRIMARY KEY (path, checksum)) WITHOUT ROWID;
"""


class Busy(UsageError):
    """Another program has the folder. The same command works once that lets go."""


class Database:
    """Threads may share one."""

    def __init__(self, path: Path | None) -> None:
        """With no path it is temporary, and goes when this object does."""
        self.path = path
        self._lock = threading.RLock()
        with self._explained():
            self._connection = sqlite3.connect(
                path or "", WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
        self.close = weakref.finalize(self, self._connection.close)

    def create(self) -> None:
        with self._explained():
            self._connection.executescript(f"BEGIN; {_SCHEMA} COMMIT;")

    def check(self) -> None:
        """Refuse a file that was cut short. SQLite would read the rest of its last page as zeros."""
        assert self.path
        with self.transaction(writes=False):
            tables = self.run("SELECT name FROM sqlite_master")
            [[pages]], [[page_size]] = self.run("PRAGMA page_count"), self.run("PRAGMA page_size")
            if not tables or self.path.stat().st_size < pages * page_size:
                raise self.damaged("it is cut short")

    def run(self, statement: str, *values: object) -> list[Any]:
        """Gives all the rows at once, since no other process can commit while one is being read."""
        with self._lock, self._explained():
            return self._connection.execute(statement, values).fetchall()

    def put(self, table: str, *keys: object, data: bytes) -> None:
        places = ", ".join("?" * (len(keys) + 2))
        self.run(f"INSERT OR REPLACE INTO {table} VALUES ({places})", *keys, data, digest([data]))

    @contextmanager
    def transaction(self, writes: bool = True) -> Iterator[None]:
        """All of the block's changes are on the disk when it ends, or none are. It may be nested."""
        with self._lock:
            if self._connection.in_transaction:
                yield
                return
            self.run("BEGIN IMMEDIATE" if writes else "BEGIN")
            try:
                yield
                self.run("COMMIT")
            finally:
                self._connection.rollback()

    def checked(self, data: bytes, stored_digest: str, what: str) -> bytes:
        """For what cannot be made again."""
        if not is_whole(data, stored_digest):
            raise self.damaged(f"{what} cannot be read")
        return data

    def damaged(self, how: str) -> GraderError:
        return GraderError(
            f"{self.path} is damaged: {how}. Nothing was changed. Restore it from a copy. If there is none, "
            "grade into a new folder: decisions.csv in this one lists what was decided."
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise _cannot_use(self.path, error) from None
        except sqlite3.DatabaseError as error:
            raise self.damaged(str(error)) from None


def is_whole(data: object, stored_digest: object) -> bool:
    return isinstance(data, bytes | str) and digest([data]) == stored_digest


def pack(value: object) -> bytes:
    return gzip.compress(json.dumps(encode(value), separators=(",", ":")).encode(), 1, mtime=0)


def unpack(kind: type[T], data: bytes) -> T:
    return decode(kind, json.loads(gzip.decompress(data)))


@contextmanager
def lock_on(path: Path, wait: bool) -> Iterator[None]:
    """An open transaction on an empty database: a lock on every system, which ends when its process does."""
    with closing(sqlite3.connect(path, WAIT_SECONDS if wait else 0, isolation_level=None)) as connection:
        try:
            connection.execute("PRAGMA journal_mode = MEMORY")
            connection.execute("BEGIN IMMEDIATE")
        except sqlite3.Error as error:
            raise _cannot_use(path, error) from None
        yield


def _cannot_use(path: Path | None, error: sqlite3.Error) -> Exception:
    # Python 3.10 gives SQLite's message, and not its code.
    if path and "is locked" in str(error):
        return Busy(
            f"another run is using {path.parents[1]}. Wait until it ends, or close any other program "
            f"that has {path.name} open, and try again. Nothing is lost."
        )
    return GraderError(f"cannot use {path}: {error}. Nothing written earlier is harmed.")

"""What an output folder remembers between calls, in one SQLite file.

A call is one transaction. So a second call waits for the first, and a killed one leaves no trace.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from faultlens.errors import InputError

FILE = ".faultlens.sqlite"
LAYOUT = 1
WAIT_SECONDS = 3600
FIRST, LAST = -(2**62), 2**62
WHOLE = FIRST  # the only part of a table that is not divided
_TABLES = (
    "facts (asset, name, json, PRIMARY KEY (asset, name))",
    "parts (asset, name, part, content, PRIMARY KEY (asset, name, part))",
)


class History:
    """One asset's facts, which are plain data, and its tables, each in numbered parts."""

    def __init__(self, database: sqlite3.Connection, asset: str = "") -> None:
        self._database, self.asset = database, asset

    def of(self, asset: str) -> "History":
        return History(self._database, asset)

    def having(self, name: str) -> list["History"]:
        """The assets that have a table, in the order of their names."""
        rows = self._database.execute("SELECT DISTINCT asset FROM parts WHERE name = ?", [name])
        return [self.of(asset) for (asset,) in sorted(rows)]

    def recall(self, name: str) -> Any:
        found = self._run("SELECT json FROM facts WHERE asset = ? AND name = ?", name).fetchone()
        return found and json.loads(found[0])

    def remember(self, name: str, fact: Any) -> None:
        self._run("REPLACE INTO facts VALUES (?, ?, ?)", name, json.dumps(fact))

    def parts(self, name: str) -> list[int]:
        query = "SELECT part FROM parts WHERE asset = ? AND name = ? ORDER BY part"
        return [part for (part,) in self._run(query, name)]

    def contents(self, name: str, first: int = FIRST, last: int = LAST) -> Iterator[bytes]:
        where = "asset = ? AND name = ? AND part BETWEEN ? AND ?"
        rows = self._run(
            f"SELECT content FROM parts WHERE {where} ORDER BY part", name, first, last
        )
        return (content for (content,) in rows)

    def tables(self, name: str, first: int = FIRST, last: int = LAST) -> Iterator[pa.Table]:
        return (pa.ipc.open_stream(part).read_all() for part in self.contents(name, first, last))

    def get(self, name: str, first: int = FIRST, last: int = LAST) -> pd.DataFrame:
        """Some parts as one frame, which has no columns if there are none."""
        tables = list(self.tables(name, first, last)) or [pa.table({})]
        return pa.concat_tables(tables, promote_options="permissive").to_pandas(
            ignore_metadata=True
        )

    def put(self, name: str, content: pd.DataFrame | bytes, part: int = WHOLE) -> None:
        if isinstance(content, pd.DataFrame):
            table = pa.Table.from_pandas(content, preserve_index=False, nthreads=1)
            table, sink = table.replace_schema_metadata(), pa.BufferOutputStream()
            options = pa.ipc.IpcWriteOptions(compression="lz4")
            with pa.ipc.new_stream(sink, table.schema, options=options) as stream:
                stream.write(table)
            content = sink.getvalue().to_pybytes()
        self._run("REPLACE INTO parts VALUES (?, ?, ?, ?)", name, part, content)

    def forget(self, first: int = FIRST, keeping: str = "") -> None:
        """Remove the parts from `first` on, of all tables but one."""
        self._run("DELETE FROM parts WHERE asset = ? AND part >= ? AND name != ?", first, keeping)

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """Undo what was written, if the call is to go on after an error."""
        self._database.execute("SAVEPOINT attempt")
        try:
            yield
        except InputError:
            self._database.execute("ROLLBACK TO attempt")
            raise
        self._database.execute("RELEASE attempt")

    def _run(self, statement: str, *values: Any) -> sqlite3.Cursor:
        return self._database.execute(statement, [self.asset, *values])


@contextmanager
def open_history(folder: Path, results: list[str]) -> Iterator[History]:
    """Wait for a turn in `folder`, in which no `results` of another origin may lie."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        foreign = [name for name in results if (folder / name).exists()]
        if foreign and not (folder / FILE).exists():
            raise _occupied(folder, foreign[0])
        with closing(
            sqlite3.connect(folder / FILE, WAIT_SECONDS, isolation_level=None)
        ) as database:
            database.execute("BEGIN IMMEDIATE")
            (layout,) = database.execute("PRAGMA user_version").fetchone()
            if layout > LAYOUT:
                raise InputError(f"A later version of faultlens wrote {folder}. Upgrade faultlens.")
            if not layout:
                if foreign:
                    raise _occupied(folder, foreign[0])
                for table in _TABLES:
                    database.execute(f"CREATE TABLE {table}")
                database.execute(f"PRAGMA user_version = {LAYOUT}")
                database.execute("COMMIT")
                database.execute("BEGIN IMMEDIATE")
            yield History(database)
            database.execute("COMMIT")
    except (sqlite3.OperationalError, OSError) as error:
        raise InputError(
            f"{folder} cannot be written: {error}. Its history is unchanged."
        ) from error
    except (sqlite3.DatabaseError, pa.ArrowInvalid) as error:
        raise InputError(
            f"{folder / FILE} is damaged: {error}. Restore it, or score the logs into a new folder."
        ) from error


def _occupied(folder: Path, name: str) -> InputError:
    return InputError(
        f"{folder} holds {name} without the history that `faultlens score` keeps in {FILE}, so "
        "its rows would be lost. Choose another folder."
    )

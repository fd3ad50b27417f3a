"""Every vector ever made, by model and text, so that rebuilding the index costs nothing.

It is a SQLite file of its own: look-ups by key stay fast at any size, and analysts' copies stay small.
"""

import hashlib
import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

_WAIT_S = 600


class VectorCache:
    def __init__(self, private: Path) -> None:
        self.path = private / "vectors.sqlite"

    @staticmethod
    def key(model: str, text: str) -> int:
        return int.from_bytes(hashlib.blake2b(f"{model}\0{text}".encode(), digest_size=8).digest(), signed=True)

    def get(self, keys: Collection[int]) -> dict[int, np.ndarray]:
        with self._connection() as connection:
            found = connection.execute(
                "select key, vector from vectors where key in (select value from json_each(?))",
                (json.dumps(list(keys)),),
            )
            return {key: np.frombuffer(vector, np.float16) for key, vector in found}

    def put(self, entries: Iterable[tuple[int, str | None, np.ndarray]]) -> None:
        """Each entry is a key, the video that the text came from, and the vector."""
        with self._connection() as connection:
            connection.executemany(
                "insert or ignore into vectors values (?, ?, ?)",
                ((key, video_id, vector.tobytes()) for key, video_id, vector in entries),
            )

    def erase(self, video_ids: Collection[str]) -> None:
        with self._connection() as connection:
            connection.execute("pragma secure_delete = on")
            connection.execute(
                "delete from vectors where video_id in (select value from json_each(?))", (json.dumps(list(video_ids)),)
            )

    def absorb(self, other: "VectorCache", except_video_ids: Collection[str] = ()) -> None:
        """Take the vectors that only the other has. It is only read, and may be in use."""
        if not other.path.exists():
            return
        with self._connection() as connection:
            connection.execute("attach ? as other", (str(other.path),))
            if connection.execute("select 1 from other.sqlite_master where name = 'vectors'").fetchone():
                connection.execute(
                    "insert or ignore into vectors select key, video_id, vector from other.vectors "
                    "where coalesce(video_id, '') not in (select value from json_each(?))",
                    (json.dumps(list(except_video_ids)),),
                )

    def is_damaged(self) -> bool:
        if not self.path.exists():
            return False
        try:
            with closing(sqlite3.connect(self.path, timeout=_WAIT_S)) as connection:
                return bool(connection.execute("pragma quick_check").fetchall() != [("ok",)])
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise
            return True

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self.path, timeout=_WAIT_S)) as connection, connection:
            connection.execute(
                "create table if not exists vectors (key integer not null unique, video_id text, vector blob)"
            )
            yield connection

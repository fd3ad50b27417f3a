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
        self._path = private / "vectors.sqlite"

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

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._path, timeout=_WAIT_S)) as connection, connection:
            connection.execute(
                "create table if not exists vectors (key integer not null unique, video_id text, vector blob)"
            )
            yield connection

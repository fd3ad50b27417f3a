"""The private database that runs write, and the copy of it that everyone else reads.

Any process that holds a DuckDB file locks all others out. So runs take turns on a private file, and
readers get a copy that is swapped in whole.
"""

import os
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from urllib.parse import quote
from uuid import uuid4

import duckdb
from filelock import FileLock, Timeout

from feed_assets.core.errors import FeedError
from feed_assets.store import schema
from feed_assets.store.restores import require_not_behind
from feed_assets.store.session import Session, literal

_NO_EXTENSIONS = {"autoinstall_known_extensions": "false"}
CONNECTION_CONFIG = {**_NO_EXTENSIONS, "storage_compatibility_version": "v1.4.0"}
# Opening and closing costs more than most transactions, so the file stays open through a burst of them.
LINGER_S = 0.5
# DuckDB picks zstd for their long texts, but only after trying the others, which takes most of a rewrite.
_LONG_TEXT_TABLES = frozenset({"raw_observations", "transcripts"})


def is_held(lock: FileLock) -> bool:
    """Whether someone else holds the lock. The system frees it when its holder dies."""
    try:
        with lock.acquire(blocking=False):
            return False
    except Timeout:
        return True


def log_of(database: Path) -> Path:
    """DuckDB's write-ahead log."""
    return database.with_name(f"{database.name}.wal")


class Store:
    def __init__(self, root: Path) -> None:
        self.private = root / "private"
        self.path = self.private / "pipeline.duckdb"
        self.published_path = root / "feed.duckdb"
        # Where `feed restore` prepares a database.
        self.restoring = self.private / "restoring"
        self._unpublished = self.private / "unpublished"
        self._threads = threading.RLock()
        self._writer = self.lock("writer")
        self._queue = self.lock("queue")
        self._session: Session | None = None
        self._in_transaction = False
        self._last_used = 0.0
        self._is_checked = False
        self._migrated: tuple[int, TemporaryDirectory[str]] | None = None

    def lock(self, name: str) -> FileLock:
        """A lock across processes and, as each call gives a new object, across threads."""
        path = self.private / "locks" / f"{quote(name, safe='')[:200]}.lock"
        return FileLock(path, thread_local=False, poll_interval=0.01)

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        """One short transaction on the private database. Call no service or model inside it.

        A nested call joins the transaction around it.
        """
        with self._threads:
            db = self._session or self._open()
            if self._in_transaction:
                yield db
                return
            self._in_transaction = True
            try:
                db.connection.begin()
                yield db
                db.connection.commit()
            except BaseException:
                self.close()  # Closing rolls back, even after a fault that disables the connection.
                raise
            finally:
                self._in_transaction = False
                self._last_used = time.monotonic()
            if is_held(self._queue):
                self.close()

    @contextmanager
    def checkpointed(self) -> Iterator[Session]:
        """Sole use of the private file, with all that is committed written into it."""
        with self._threads:
            db = self._session or self._open()
            try:
                db.connection.execute("checkpoint")
                yield db
            finally:
                self.close()

    @contextmanager
    def files_at_rest(self) -> Iterator[None]:
        """Nobody opens the private file or publishes meanwhile. Nor is it opened here, so it may be damaged or old."""
        with self._threads:
            self.close()
            self._become_writer()
            try:
                yield
            finally:
                self._writer.release()

    def databases(self) -> list[Path]:
        """The private file and then the analysts' copy, where they exist."""
        return [path for path in (self.path, self.published_path) if path.exists()]

    def replace_database(self, successor: Path) -> None:
        """Inside `files_at_rest`. A crash leaves either database whole."""
        if self.path.exists() and log_of(self.path).exists():
            with suppress(duckdb.Error):
                duckdb.connect(self.path, config={**CONNECTION_CONFIG}).close()  # Moves the log into the file.
        log_of(self.path).unlink(missing_ok=True)
        self.note_change()
        successor.replace(self.path)

    def close(self) -> None:
        with self._threads:
            session, self._session = self._session, None
            if session:
                try:
                    session.connection.close()
                finally:
                    self._writer.release()

    def _become_writer(self) -> None:
        # Whoever waits holds the queue lock, which tells the writer to let go.
        with self._queue:
            self._writer.acquire()

    def _open(self) -> Session:
        self._become_writer()
        try:
            self._session = db = Session(self._connect(), self.note_change)
        except BaseException:
            self._writer.release()
            raise
        # No daemon, as Python aborts if it ends while a thread is inside DuckDB.
        threading.Thread(target=self._close_when_idle, args=(db,), daemon=False).start()
        try:
            if not self._is_checked and schema.stored_version(db):
                require_not_behind(db, self.path, self.published_path, self._unpublished.exists())
            self._is_checked = True
            if not schema.is_current(db):
                db.connection.begin()
                schema.upgrade(db)
                db.connection.commit()
        except BaseException:
            self.close()
            raise
        self._last_used = time.monotonic()
        return db

    def _connect(self) -> duckdb.DuckDBPyConnection:
        if not self.path.exists():
            # Made aside, as DuckDB can't open a file whose creation was cut short.
            draft = self.private / "new.duckdb"
            draft.unlink(missing_ok=True)
            if self.published_path.exists():
                with self.published():  # Refuses a newer format before anything is made from it.
                    shutil.copyfile(self.published_path, draft)
            else:
                duckdb.connect(draft, config={**CONNECTION_CONFIG}).close()
            draft.replace(self.path)
        connection = duckdb.connect(self.path, config={**CONNECTION_CONFIG})
        connection.execute("set timezone = 'UTC'; set enable_progress_bar = false")
        return connection

    def _close_when_idle(self, db: Session) -> None:
        while self._session is db:
            time.sleep(0.02)
            with self._threads:
                is_idle = time.monotonic() - self._last_used > LINGER_S or not threading.main_thread().is_alive()
                if self._session is db and (is_idle or is_held(self._queue)):
                    self.close()

    def note_change(self) -> None:
        self._unpublished.touch()

    @property
    def has_unpublished_changes(self) -> bool:
        return self._unpublished.exists() or (self.path.exists() and not self.published_path.exists())

    def publish(self) -> None:
        """Swap in a fresh copy for readers. Those who hold the old one carry on unharmed."""
        if not self.has_unpublished_changes:
            return
        draft = self.private / "copy.duckdb"
        with self.checkpointed():
            try:
                draft.unlink(missing_ok=True)
                shutil.copyfile(self.path, draft)
                draft.chmod(0o444)  # So that nobody stores work in it and loses that at the next run.
                log_of(self.published_path).unlink(missing_ok=True)
                draft.replace(self.published_path)
            finally:
                draft.unlink(missing_ok=True)
            self._unpublished.unlink(missing_ok=True)

    def rewrite(self) -> None:
        """Copy the live rows into a new file, since DuckDB leaves deleted ones in its free blocks."""
        draft = self.private / "new.duckdb"
        with self.checkpointed() as db:
            for leftover in self.private.glob("new.duckdb*"):
                leftover.unlink()
            with duckdb.connect(draft, config={**CONNECTION_CONFIG}) as connection:
                schema.upgrade(Session(connection))
            db.execute(f"attach {literal(os.fspath(draft))} as fresh")
            others = {table.name for table in schema.tables()} - _LONG_TEXT_TABLES - {"schema_version"}
            for compression, names in (("zstd", _LONG_TEXT_TABLES), ("auto", others)):
                db.execute(f"set force_compression = '{compression}'")
                for name in sorted(names):
                    db.execute(f"insert into fresh.{name} by name from {name}")
                db.execute("checkpoint fresh")
            db.execute("detach fresh")
            db.connection.close()
            draft.replace(self.path)

    @contextmanager
    def published(self) -> Iterator[Session]:
        """The analysts' copy, read-only and with no reach into other files. It never waits for a run."""
        if not self.published_path.exists():
            raise FeedError(f"There is no warehouse at {self.private.parent} yet. Start with `feed run SOURCE`")
        # Attached to a fresh database, since connecting by path would reuse a copy that is already open.
        with duckdb.connect(config={**_NO_EXTENSIONS}) as connection:
            attach = f"attach {literal(os.fspath(self.published_path))} as feed (read_only)"
            try:
                connection.execute(attach)
            except duckdb.IOException:
                # It is damaged, or root has opened it for writing. A fresh copy is neither.
                if not self.path.exists():
                    raise
                self.note_change()
                self.publish()
                connection.execute(attach)
            connection.execute("use feed")
            db = Session(connection)
            if not schema.is_current(db):
                path = literal(os.fspath(self._migrated_copy()))
                connection.execute(f"use memory; detach feed; attach {path} as feed (read_only); use feed")
            # Queries may always reach the folder that DuckDB spills into, so it is one that holds nothing else.
            spill_folder = literal(os.fspath(Path(gettempdir(), f"feed-{uuid4().hex}")))
            connection.execute(
                f"set timezone = 'UTC'; set enable_progress_bar = false; set temp_directory = {spill_folder}; "
                "set enable_external_access = false; set lock_configuration = true"
            )
            yield db

    def _migrated_copy(self) -> Path:
        """Only a run migrates the warehouse. Until one has, readers share a scratch copy in the new format."""
        with self._threads:
            stamp = self.published_path.stat().st_mtime_ns
            if self._migrated is None or self._migrated[0] != stamp:
                folder = TemporaryDirectory(prefix="feed-")
                shutil.copyfile(self.published_path, Path(folder.name, "feed.duckdb"))
                with duckdb.connect(Path(folder.name, "feed.duckdb"), config={**CONNECTION_CONFIG}) as connection:
                    schema.upgrade(Session(connection))
                self._migrated = stamp, folder
            return Path(self._migrated[1].name, "feed.duckdb")

"""Noticing a `private` folder that is older than the analysts' copy beside it, as after restoring half a backup."""

import os
from pathlib import Path

import duckdb

from feed_assets.core.errors import FeedError
from feed_assets.store.session import Session, literal

_PAYMENTS = "select spend_id from spend"


def last_change(db: Session, catalog: str = "main") -> int:
    """When a database, or one that is attached under this name, last recorded work. It is in microseconds."""
    return db.value(
        f"""
        select coalesce(epoch_us(greatest(
            (select max(updated_at) from {catalog}.completeness),
            (select max(updated_at) from {catalog}.work),
            (select max(forgotten_at) from {catalog}.forgotten)
        )), 0)
        """
    )


def require_not_behind(db: Session, private_path: Path, published_path: Path, has_unpublished_changes: bool) -> None:
    """Going on would rewind the ledger, buy things again, and overwrite the only record of what was paid."""
    if not published_path.exists():
        return
    with duckdb.connect() as connection:
        try:
            connection.execute(f"attach {literal(os.fspath(published_path))} as feed (read_only); use feed")
            published = Session(connection)
            payments, published_at = set(published.column(_PAYMENTS)), last_change(published)
        except duckdb.Error:
            return  # A damaged copy holds nothing to lose, and is replaced.
    lost_payments = payments.difference(db.column(_PAYMENTS))
    # Changes that aren't published yet may have deleted the newest rows.
    lacks_work = not has_unpublished_changes and published_at > last_change(db)
    if lost_payments or lacks_work:
        lacks = f"{len(lost_payments)} of its paid calls" if lost_payments else "its latest work"
        raise FeedError(
            f"{private_path} is older than {published_path}, and lacks {lacks}. Was only part of a backup restored? "
            f"Nothing is spent or changed until you choose. To go on from the newer file, delete {private_path}. "
            "To go back to the backup and keep what was paid for since, run `feed restore BACKUP`"
        )

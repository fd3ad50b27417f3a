"""The registered sources."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from feed_assets.core.faults import NOTHING_THERE
from feed_assets.core.settings.selection import Selection
from feed_assets.core.values import Row, digest, now
from feed_assets.store.session import Session, one_of, under
from feed_assets.store.tables.registry import SOURCES

# A source that turns out to be secret has this in place of its path. It spells the id that the source had, and keeps.
_HIDDEN_ID = re.compile(r"\[hidden-([0-9a-f]{16})\]\Z")


def source_id_of(kind: str, ref: str) -> str:
    hidden = _HIDDEN_ID.search(ref)
    return hidden[1] if hidden else digest(kind, ref)[:16]


@dataclass(frozen=True)
class Source:
    """`selection` is None when the caller said nothing of it, so that the registered one stays."""

    platform: str
    kind: str
    ref: str
    name: str | None = None
    expect: str | None = None
    selection: Selection | None = None

    @property
    def source_id(self) -> str:
        return source_id_of(self.kind, self.ref)

    @property
    def is_live(self) -> bool:
        return self.kind != "path"

    @property
    def policy(self) -> Selection:
        return self.selection or Selection()


def register(db: Session, sources: Sequence[Source], is_active: bool = True) -> list[Source]:
    """Store them, and return them with what was registered before filled in.

    A preview gives `is_active=False`. A source that is being kept up to date then stays as it is.
    """
    known = {row["source_id"]: _decoded(row) for row in db.rows("from sources")}
    rows = [_row(source, known.get(source.source_id, {}), is_active) for source in sources]
    changed = [row for row in rows if row != known.get(row["source_id"])]
    db.upsert(SOURCES, [row for row in changed if is_active or not known.get(row["source_id"], {}).get("is_active")])
    return list({row["source_id"]: _source(row) for row in rows}.values())


def _row(source: Source, before: Row, is_active: bool) -> Row:
    given = source.selection and source.selection.model_dump(mode="json", exclude_none=True)
    return before | {
        "source_id": source.source_id,
        "platform": source.platform,
        "kind": source.kind,
        "ref": before.get("ref", source.ref),
        "name": source.name or before.get("name"),
        "expect": source.expect or before.get("expect"),
        "options": before.get("options", {}) if given is None else given,
        "is_active": is_active,
        "added_at": before.get("added_at") or now(),
    }


@contextmanager
def as_if_run(db: Session, sources: Sequence[Source]) -> Iterator[None]:
    """Inside it, the views select what these registered sources would. No other transaction sees that."""
    before = db.rows(f"from sources where {one_of('source_id', [source.source_id for source in sources])}")
    register(db, sources)
    yield
    db.upsert(SOURCES, list(map(_decoded, before)))


def dormant(db: Session, channel_id: str) -> list[Source]:
    """A channel's live sources, if all of them were only previewed or have been removed."""
    rows = db.rows(
        "from sources semi join (from source_channels where channel_id = $id) using (source_id) where kind <> 'path'",
        id=channel_id,
    )
    return [] if any(row["is_active"] for row in rows) else [_source(_decoded(row)) for row in rows]


def registered(db: Session, channel_ids: Iterable[str] | None = None) -> list[Source]:
    """The sources that are kept up to date: all, or those of these channels."""
    links = f"select source_id from source_channels where {one_of('channel_id', channel_ids or ())}"
    which = "true" if channel_ids is None else f"source_id in ({links})"
    rows = db.rows(f"from sources where is_active and {which} order by added_at, ref")
    return [_source(_decoded(row)) for row in rows]


def as_registered(db: Session, sources: Sequence[Source]) -> list[Source]:
    """With the `ref` that each is stored under, which a listing may have hidden."""
    refs = db.pairs("select source_id, ref from sources")
    return [replace(source, ref=refs.get(source.source_id, source.ref)) for source in sources]


def deactivate(db: Session, ref: str) -> bool:
    """Whether there was such a source."""
    source_ids = db.column("select source_id from sources where ref = $ref", ref=ref)
    db.execute(f"update sources set is_active = false where {one_of('source_id', source_ids)}")
    mine = f"{one_of('item_id', source_ids)} or {under('item_id', ref)}"
    db.execute(f"delete from failures where stage = 'catalogue_snapshots' and ({mine})")
    return bool(source_ids)


def drop_missing(db: Session, sources: Sequence[Source]) -> None:
    """Unregister those that turned out not to exist or to have been erased, once that has been reported."""
    missing = db.column(
        f"select item_id from failures where stage = 'catalogue_snapshots' and {one_of('kind', NOTHING_THERE)} "
        f"and {one_of('item_id', [source.source_id for source in sources])} "
        "and item_id not in (select source_id from source_channels)"
    )
    if not missing:
        return
    these = one_of("source_id", missing)
    db.execute(f"delete from failures where stage = 'catalogue_snapshots' and {one_of('item_id', missing)}")
    db.execute(f"update sources set is_active = false where {these}")
    # A round's scorecard goes on naming them.
    for table in ("sources", "catalogue_snapshots"):
        db.execute(f"delete from {table} where {these} and source_id not in (select unnest(source_ids) from rounds)")


def channels_of(db: Session, sources: Sequence[Source]) -> list[str]:
    """In the sources' order."""
    order = {source.source_id: place for place, source in enumerate(sources)}
    links = db.rows(f"from source_channels semi join channels using (channel_id) where {one_of('source_id', order)}")
    links.sort(key=lambda link: (order[link["source_id"]], link["channel_id"]))
    return list(dict.fromkeys(link["channel_id"] for link in links))


def _decoded(row: Row | None) -> Row:
    return row | {"options": json.loads(row["options"])} if row else {}


def _source(row: Row) -> Source:
    selection = Selection(**row["options"]) if row["options"] else None
    return Source(row["platform"], row["kind"], row["ref"], row["name"], row["expect"], selection)

"""Leaving the marks by which later runs know what was erased, and taking its files' names out of `source_files`."""

from collections.abc import Iterator
from pathlib import Path

from feed_assets.operations.erasure.mentions import Mentions
from feed_assets.operations.erasure.target import Target
from feed_assets.sources.captions.segment import Segment
from feed_assets.sources.files.caption_files import WHOLE_FILE_SOURCES
from feed_assets.sources.files.file_names import folder_and_stem, title_key, title_keys
from feed_assets.sources.files.identity import is_made_up
from feed_assets.sources.files.known_files import is_nameless, nameless_path
from feed_assets.sources.files.outcomes import PassedOver, passed_over
from feed_assets.sources.files.tombstones import (
    Mark,
    Tombstones,
    add_marks,
    entry_mark,
    folder_mark,
    name_mark,
    place_mark,
    unlisted_mark,
)
from feed_assets.sources.files.words import stored_words, words_hash
from feed_assets.sources.podcasts.erasure import keys_to_forget
from feed_assets.store.session import Session, one_of, under
from feed_assets.store.tables.progress import FAILURES
from feed_assets.store.tables.registry import SOURCE_FILES


def leave_marks(db: Session, target: Target, mentions: Mentions) -> None:
    these = target.of_its_videos
    # A real id that a file was once wrongly given is another video's.
    mistaken = db.column(f"select other_id from video_aliases where {these} and not is_stated")
    marks = {i: Mark.VIDEO for i in target.video_ids if i not in mistaken or is_made_up(i)}
    marks |= dict.fromkeys(_words(db, these), Mark.WORDS)
    marks |= dict.fromkeys(_places(db, these), Mark.PLACE)
    marks |= {name_mark(key): Mark.NAME for name in mentions.names for key in title_keys(name)}
    marks |= dict.fromkeys(keys_to_forget(db, target.video_ids, target.erased_channel_ids), Mark.KEY)
    if target.kind is Mark.CHANNEL:
        folders = db.column("select folder from folder_channels where channel_id = $id", id=target.target_id)
        marks |= {folder_mark(Path(folder)): Mark.FOLDER for folder in folders}
    add_marks(db, marks | {target.target_id: target.kind})


def _places(db: Session, these: str) -> Iterator[str]:
    for name, video_id in db.pairs(f"select path, video_id from source_files where {these}").items():
        folder, stem = folder_and_stem(name)
        yield place_mark(folder, stem)
        if is_made_up(video_id) and (keys := title_keys(stem)):
            yield unlisted_mark(folder, keys[0])
    listed = f"{these} and title is not null and not {one_of('source', WHOLE_FILE_SOURCES)}"
    for row in db.rows(f"select distinct origin, title from video_observations where {listed}"):
        if Path(row["origin"]).is_absolute():
            yield entry_mark(Path(row["origin"]).parent, title_key(row["title"]))


def _words(db: Session, these: str) -> set[str]:
    """Of every version of it, and of its transcript, wherever that came from."""
    hashes = set(db.column(f"select words_hash from video_words where {these}"))
    unhashed = f"{these} and video_id not in (select video_id from video_words)"
    hashes |= {words for _, _, words in stored_words(db, unhashed)}
    texts = db.column(f"select text from transcripts where {these}")
    return hashes | {words_hash([Segment(None, None, text)]) for text in texts}


def hide_file_names(db: Session, target: Target, mentions: Mentions, erased_source_ids: list[str]) -> None:
    """Its own files, and the thumbnails and notes that are named after it, stay in the count under a hash."""
    tombstones, video_ids = Tombstones(db), set(target.video_ids)
    roots = db.column(f"select ref from sources where kind = 'path' and not {one_of('source_id', erased_source_ids)}")
    hidden, nameless = [], []
    for root in roots:
        is_near = any(Path(path).is_relative_to(root) for path in target.paths)
        for row in db.rows(f"from source_files where {under('path', root)} and path <> $root", root=root):
            path, is_own = Path(row["path"]), row["video_id"] in video_ids
            is_loose = row["outcome"] != "read" and not row["video_id"] and not is_nameless(row["path"])
            below = row["path"][len(root) :]
            if is_own or (is_loose and (mentions.is_in(below) or (is_near and tombstones.covers_place(path)))):
                reason = {} if row["outcome"] == "passed_over" else passed_over(PassedOver.FORGOTTEN)
                hidden.append(row["path"])
                nameless.append(
                    row | reason | {"path": nameless_path(root, path), "video_id": None, "channel_id": None}
                )
    db.delete(SOURCE_FILES, "path", hidden)
    db.delete(FAILURES, "item_id", hidden)
    db.upsert(SOURCE_FILES, nameless)
    # Rows of a source that is no longer registered.
    loose = db.column("select path from source_files where outcome <> 'read' and video_id is null")
    db.delete(SOURCE_FILES, "path", [path for path in loose if not is_nameless(path) and mentions.is_in(path)])

"""Audio that was downloaded and is yet to be transcribed. It is kept, as a second download may have other adverts."""

import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from feed_assets.core.values import digest
from feed_assets.store.database import Store


def downloaded(store: Store, video_id: str, fetch: Callable[[Path], Path]) -> Path:
    """The video's audio. Unless an earlier run got all of it, `fetch` is given an empty folder to put it in."""
    folder = _folder(store, video_id)
    whole, arriving = folder / "audio", folder / "arriving"
    if whole.is_file():
        return whole
    erase(store, [video_id])
    arriving.mkdir(parents=True)
    try:
        path = fetch(arriving)
        return path.rename(whole) if path.is_relative_to(arriving) else path
    finally:
        shutil.rmtree(arriving if whole.is_file() else folder)


def erase(store: Store, video_ids: Iterable[str]) -> None:
    for video_id in video_ids:
        if (folder := _folder(store, video_id)).exists():
            shutil.rmtree(folder)


def _folder(store: Store, video_id: str) -> Path:
    return store.private / "audio" / digest(video_id)

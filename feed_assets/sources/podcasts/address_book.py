"""The full addresses of private feeds. Tables hold them only with their tokens hidden."""

from pathlib import Path

from feed_assets.core.faults import FaultKind
from feed_assets.core.files import write_whole
from feed_assets.core.values import digest
from feed_assets.sources.faults import SourceFault
from feed_assets.sources.podcasts.privacy import Privacy
from feed_assets.sources.podcasts.references import PLATFORM
from feed_assets.sources.podcasts.tokens import has_hidden_parts, without_possible_tokens, without_tokens
from feed_assets.store.database import Store

# Addresses are recognised before any warehouse is open, so they wait here until their source is listed.
_given: dict[str, str] = {}


def remember(address: str) -> str:
    """Returns the form that may be stored."""
    ref = without_tokens(address)
    if ref != address:
        _given[ref] = address
        Privacy([address])  # From now on, messages are cleared of its tokens.
    return ref


def keep_given(store: Store) -> None:
    """Write down the addresses of all the sources that were just registered, in case this process ends early."""
    if _given:
        for ref in _refs_in_use(store) & _given.keys():
            _write(_path(store, ref), _given.pop(ref))


def keep(store: Store, address: str, is_private: bool) -> str:
    """Returns the form that may be stored."""
    ref = without_possible_tokens(address) if is_private else without_tokens(address)
    if ref != address:
        _write(_path(store, ref), address)
    return ref


def reveal(store: Store, ref: str) -> str:
    if (path := _path(store, ref)).is_file():
        return path.read_text(encoding="utf-8")
    if has_hidden_parts(ref):
        raise SourceFault(FaultKind.BAD_KEY, "this warehouse doesn't hold its token. Give `feed run` its full address")
    return ref


def erase(store: Store, ref: str) -> None:
    _path(store, ref).unlink(missing_ok=True)


def erase_unused(store: Store) -> None:
    """Delete the addresses of the feeds that have been forgotten."""
    wanted = {_path(store, ref) for ref in _refs_in_use(store)}
    for path in list((store.private / "feeds").glob("*")):
        if path not in wanted:
            path.unlink()


def _refs_in_use(store: Store) -> set[str]:
    with store.transaction() as db:
        query = "select ref from sources where platform = $platform union select address from feed_states"
        return set(db.column(query, platform=PLATFORM))


def _path(store: Store, ref: str) -> Path:
    return store.private / "feeds" / digest(ref)


def _write(path: Path, address: str) -> None:
    path.parent.mkdir(mode=0o700, exist_ok=True)
    write_whole(path, address)
    path.chmod(0o600)

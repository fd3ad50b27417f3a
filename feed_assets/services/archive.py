"""Pinecone, which may keep each round's summary."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from feed_assets.core.errors import FeedError, Halt
from feed_assets.core.faults import FaultKind
from feed_assets.core.secrets import required_secret
from feed_assets.core.settings import Settings


def pinecone_client(settings: Settings) -> Any:
    try:
        import pinecone
    except ImportError as error:
        raise FeedError("archive.index needs the extra: pip install '.[pinecone]'") from error
    key = required_secret("PINECONE_API_KEY", "The archive")
    return pinecone.Pinecone(api_key=key, host=settings.archive.control_url)


@contextmanager
def archive_index(settings: Settings, name: str, purpose: str) -> Iterator[Any]:
    """The library's errors become `Halt`. `purpose` completes "Pinecone didn't ..."."""
    client = pinecone_client(settings)
    import pinecone

    try:
        yield client.index(name)
    except pinecone.ResponseParsingError as error:
        raise Halt(FaultKind.OUTAGE, "Pinecone's reply wasn't understood") from error
    except pinecone.PineconeError as error:
        raise Halt(FaultKind.OUTAGE, f"Pinecone didn't {purpose}: {error}") from error


def record_id(round_id: str) -> str:
    return f"round-{round_id}"

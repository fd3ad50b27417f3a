from functools import cached_property

from pydantic import Field

from feed_assets.core.settings.section import Section


class Corpus(Section):
    """Video and channel documents, and the training and evaluation corpus made from them."""

    strip_emails: bool = Field(True, description="Take e-mail addresses out of documents")
    strip_links: bool = Field(True, description="Take links out of documents")
    strip_phones: bool = Field(True, description="Take phone numbers out of documents")
    strip_addresses: bool = Field(True, description="Take postal addresses out of documents")
    max_tokens: int = Field(512, ge=8, description="Longer documents are held for review")
    chunk_oversized: bool = Field(False, description="Cut longer documents into chunks instead")
    near_duplicate: float = Field(
        0.8, ge=0.5, le=1, description="The share of shingles that two texts must share to be near-duplicates"
    )
    owners: dict[str, list[str]] = Field({}, description="Channel ids by owner; one owner's channels share a split")

    @cached_property
    def _owner_of(self) -> dict[str, str]:
        return {channel_id: owner for owner, owned in self.owners.items() for channel_id in owned}

    def creator_of(self, channel_id: str) -> str:
        return self._owner_of.get(channel_id, channel_id)

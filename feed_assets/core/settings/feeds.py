from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from feed_assets.core.settings.section import Section, ServerUrl


class Feeds(Section):
    """How podcast feeds, and the files that they name, are fetched."""

    max_feed_mb: PositiveInt = Field(64, description="The largest feed, with all its pages together")
    max_pages: PositiveInt = Field(200, description="The most pages of one feed")
    max_redirects: NonNegativeInt = Field(15, description="The most redirects for one request")
    max_transcript_mb: PositiveInt = Field(16, description="The largest transcript or chapters file")
    max_audio_mb: PositiveInt = Field(2048, description="The largest audio or video file")
    timeout_s: PositiveFloat = Field(
        30, description="How long a host may stay silent. A document may take 10 times that, and audio 120 times"
    )
    concurrency: int = Field(4, ge=1, le=32, description="Transcripts or chapters fetched at once")
    allow_private_addresses: bool = Field(
        False, description="Let any feed lead to private and loopback addresses, not only a feed that is on one"
    )
    apple_lookup_url: ServerUrl = Field(
        "https://itunes.apple.com/lookup", description="Where an Apple Podcasts link is turned into its feed"
    )

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from feed_assets.core.settings.section import AS_LIST, Section, lowered

Provider = Annotated[Literal["yt-dlp", "apify"], BeforeValidator(lowered)]


class Transcripts(Section):
    """Where captions come from, and which become a video's transcript."""

    language: str = Field("en", description="The wanted language; without it, the video's original is used")
    providers: Annotated[list[Provider], AS_LIST] = Field(
        ["yt-dlp"], description="In order: yt-dlp is free; apify is paid, and gets what earlier ones can't fetch"
    )

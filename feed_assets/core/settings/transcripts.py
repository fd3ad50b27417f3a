from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from feed_assets.core.settings.section import AS_LIST, Section, lowered

Provider = Annotated[Literal["yt-dlp", "apify", "speech"], BeforeValidator(lowered)]


class Transcripts(Section):
    """Where captions come from, and which become a video's transcript."""

    language: str = Field("en", description="The wanted language; without it, the video's original is used")
    providers: Annotated[list[Provider], AS_LIST] = Field(
        ["yt-dlp"],
        description="For YouTube, in order: yt-dlp is free; apify is paid, and gets what earlier ones can't fetch; "
        "speech transcribes the videos that have no captions",
    )
    embed_corrections: bool = Field(
        False, description="Pay to embed corrected transcripts again. Free embedding always does"
    )

    @property
    def caption_providers(self) -> list[str]:
        """Captions always win over speech, so they are looked for even if it is the only provider."""
        if set(self.providers) == {"speech"}:
            return ["yt-dlp"]
        return [provider for provider in self.providers if provider != "speech"]

from pydantic import Field, NonNegativeInt, PositiveInt

from feed_assets.core.settings.section import Section, ServerUrl, SettingPath

# YouTube lets a guest play about 300 videos an hour. The rest is left for a browser at the same address.
_GUEST_ALLOWANCE = 280


class YouTube(Section):
    """How channels are listed and fetched. With YOUTUBE_API_KEY set, the Data API lists and enriches."""

    requests_per_second: float = Field(1.0, ge=0, description="The throttle, shared by all runs; 0 lifts it")
    videos_per_hour: NonNegativeInt | None = Field(
        None,
        description=f"Videos visited in any hour, by all runs together; 0 is no limit. Unset is {_GUEST_ALLOWANCE}, "
        "or no limit if the throttle is lifted",
    )
    hour_s: float = Field(3600, gt=0, description="How long that hour is, in seconds")
    concurrency: int = Field(8, ge=1, le=64, description="Videos fetched at once")
    max_videos: PositiveInt = Field(20_000, description="The most videos listed from one tab or playlist")
    full_refresh_days: PositiveInt | None = Field(
        30, description="How often a refresh walks the whole channel instead of stopping at known videos"
    )
    enrich: bool = Field(True, description="Visit each selected video's page for its exact details")
    metrics_every_days: PositiveInt | None = Field(
        None, description="How often exact views are fetched again, for video_velocity; unset is never"
    )
    cookies: SettingPath | None = Field(None, description="A cookies.txt file. It is read, never written")
    proxy: str | None = Field(None, description="A proxy address; with a password, use YOUTUBE_PROXY in .env")
    data_api_url: ServerUrl = Field("https://youtube.googleapis.com/youtube/v3", description="The Data API")
    daily_quota: PositiveInt = Field(10_000, description="Data API units to use in a day, Pacific time")

    @property
    def allowance(self) -> int:
        """Videos an hour; 0 is no limit."""
        if self.videos_per_hour is not None:
            return self.videos_per_hour
        return _GUEST_ALLOWANCE if self.requests_per_second else 0


class Apify(Section):
    """Apify's paid actors, with APIFY_TOKEN. `transcripts.providers` or a source's `shorts` turns them on."""

    api_url: ServerUrl = Field("https://api.apify.com", description="The API")
    usd_per_transcript: float = Field(0.0005, gt=0, description="The expected price")
    max_usd_per_transcript: float = Field(0.0007, gt=0, description="What is reserved for each video")
    max_usd_per_short: float = Field(0.005, gt=0, description="What is reserved for each Short's metadata")
    usd_per_start: float = Field(0.001, ge=0, description="What is reserved for starting an actor")
    minimum_cap_usd: float = Field(0, ge=0, description="The least cap that the actor accepts, if it has one")
    batch_size: int = Field(64, ge=1, le=1000, description="Videos in one actor run")
    concurrency: int = Field(3, ge=1, le=32, description="Actor runs at once")
    settle_after_s: float = Field(10, ge=0, description="How long after a run its charge is final")
    adoption_wait_s: float = Field(
        600, ge=0, description="How long a start with no clear reply is looked for before it counts as not made"
    )


class Gate(Section):
    """The check before any spend."""

    captioned_share: float = Field(
        0.97, ge=0, le=1, description="The share of videos expected to have captions, until the channel shows"
    )

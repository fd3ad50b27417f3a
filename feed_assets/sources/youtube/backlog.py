"""How long the visits that some channels still need will take."""

from collections.abc import Collection

from feed_assets.core.settings import Settings
from feed_assets.engine.workspace import Workspace
from feed_assets.sources.youtube.data_api import has_key
from feed_assets.sources.youtube.pace import Allowance
from feed_assets.sources.youtube.references import PLATFORM
from feed_assets.store.session import one_of

# The watch page and the player; the captions are one more.
_REQUESTS_A_VISIT = 2


class YouTubeBacklog:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._settings = workspace, workspace.settings

    def visits_left(self, channel_ids: Collection[str]) -> int:
        with self._workspace.store.transaction() as db:
            count = db.value(
                f"""
                select count(*) from fetch_queue
                where {one_of("channel_id", channel_ids)} and platform = $platform and not is_deferred
                    and (($details and needs_details and not is_imported) or ($captions and needs_captions))
                """,
                platform=PLATFORM,
                details=self._settings.youtube.enrich and not has_key(),
                captions=visits_bring_captions(self._settings),
            )
        return int(count)

    def seconds_for(self, visit_count: int) -> float:
        requests_each = _REQUESTS_A_VISIT + 1 if visits_bring_captions(self._settings) else _REQUESTS_A_VISIT
        return Allowance(self._workspace).expected_seconds(visit_count, requests_each)


def visits_bring_captions(settings: Settings) -> bool:
    return settings.transcripts.caption_providers[:1] == ["yt-dlp"]

"""What a channel's remaining work will cost, over every paid stage."""

from collections.abc import Iterable
from dataclasses import replace

from feed_assets.core.values import Row
from feed_assets.engine.cost import Cost, Job, total
from feed_assets.engine.stage import Stage
from feed_assets.engine.workspace import Workspace
from feed_assets.services.apify_charges import latest_item_price
from feed_assets.sources.registry import as_if_run, dormant
from feed_assets.stages.speech.outlook import outlook, usual_duration_s
from feed_assets.store.session import Session

_SHORT_DURATION_S = 180
# With this many videos tried, the channel's own record says more than the setting.
_TRIED_ENOUGH = 10
_WORDLESS = ("captionless", "blank", "empty", "without_a_caption_file")
# What these charge doesn't depend on a video's length.
_PRICED_BY_COUNT = {"preflight_verdicts", "shorts_metadata", "caption_tracks", "verifications"}


def forecast(workspace: Workspace, stages: Iterable[Stage], channel_id: str) -> dict[str, Cost]:
    """By stage, for those that charge. Deferred videos are left out."""
    paid = [stage for stage in stages if stage.forecast(workspace, channel_id, []) is not None]
    if not paid:
        return {}
    with workspace.store.transaction() as db:
        workspace = _at_stated_prices(db, workspace)
        videos = db.rows(
            """
            select video_id, duration_s, tab, text, state,
                (
                    select list(stage) from work
                    where item_id = videos.video_id and state in ('done', 'empty', 'captionless')
                ) as done
            from videos join transcript_coverage using (video_id) left join transcripts using (video_id)
            where videos.channel_id = $id and state <> 'not_selected'
                and video_id not in (select video_id from selected_videos where is_deferred)
            """,
            id=channel_id,
        )
        # These get a transcript with captions or without.
        spoken = outlook(db, workspace.settings, channel_id).video_ids
    tried = [video["state"] == "done" for video in videos if video["state"] in ("done", "captionless", "blank")]
    chance = sum(tried) / len(tried) if len(tried) >= _TRIED_ENOUGH else workspace.settings.gate.captioned_share
    usual_s = usual_duration_s(videos)

    def job(video: Row) -> Job:
        is_sure = video["text"] is not None or video["video_id"] in spoken
        assumed_s = _SHORT_DURATION_S if video["tab"] == "shorts" else usual_s
        return Job(video["duration_s"] or assumed_s, video["text"], 1.0 if is_sure else chance)

    with_words = [video for video in videos if video["video_id"] in spoken or video["state"] not in _WORDLESS]
    costs = {}
    for stage in paid:
        jobs = [job(video) for video in with_words if stage.name not in (video["done"] or ())]
        costs[stage.name] = stage.forecast(workspace, channel_id, jobs) or Cost()
    return costs


def forecast_once_run(workspace: Workspace, stages: Iterable[Stage], channel_id: str) -> dict[str, Cost]:
    """The same, but a channel that has only been previewed is priced as it would be run."""
    with workspace.store.transaction() as db:
        if sources := dormant(db, channel_id):
            with as_if_run(db, sources):
                return forecast(workspace, stages, channel_id)
    return forecast(workspace, stages, channel_id)


def stages_without_ceiling(db: Session, channel_id: str, costs: dict[str, Cost]) -> list[str]:
    """Those that charge by length, if a video that is still to come states none."""
    has_unknown_length = db.value(
        """
        select count(*) > 0 from videos join transcript_coverage using (video_id)
        where videos.channel_id = $id and coalesce(duration_s, 0) = 0 and tab is distinct from 'shorts'
            and state not in ('not_selected', 'done', 'empty')
            and video_id not in (select video_id from selected_videos where is_deferred)
        """,
        id=channel_id,
    )
    by_length = [stage for stage, cost in costs.items() if cost.ceiling_usd and stage not in _PRICED_BY_COUNT]
    return by_length if has_unknown_length else []


def _at_stated_prices(db: Session, workspace: Workspace) -> Workspace:
    """Apify's own word on its price counts for more than the setting."""
    if not (price := latest_item_price(db, "caption_tracks")):
        return workspace
    return replace(workspace, overrides=workspace.overrides | {"apify": {"usd_per_transcript": price}})


def forecast_columns(costs: dict[str, Cost]) -> Row:
    whole = total(list(costs.values()))
    return {
        "forecast_usd": round(whole.ceiling_usd, 6),
        "expected_usd": round(whole.expected_usd, 6),
        "forecast": {stage: cost._asdict() for stage, cost in costs.items() if cost.ceiling_usd},
    }

"""Which channels have opted in."""

from pathlib import Path

from feed_assets.core.errors import FeedError
from feed_assets.core.settings import Settings
from feed_assets.core.settings.claims import Podcast
from feed_assets.core.settings.models import Model, Task
from feed_assets.engine.stage import NO_CHANNELS, Stage
from feed_assets.engine.workspace import Workspace
from feed_assets.sources.connectors import identify, live_reference
from feed_assets.sources.lookup import aliases_of
from feed_assets.sources.registry import Source
from feed_assets.stages.claims.pipeline_pages import has_pipeline_pages
from feed_assets.store.session import Session, literal


def opted_in(settings: Settings) -> str:
    """SQL for each such channel's id and its place in `claims.channels`.

    Pages in a podcast's output_dir name no channel, so the folder stands in for one until a listing claims them.
    """
    if not settings.claims.channels:
        return f"select channel_id, 0 as place, '' as focus from ({NO_CHANNELS})"
    given = ", ".join(
        f"({place}, {literal(alias)}, {literal(podcast.focus)}, "
        f"{literal(str(podcast.output_dir.resolve())) if podcast.output_dir else 'null::text'})"
        for place, podcast in enumerate(settings.claims.channels)
        for alias in aliases_of(podcast.channel)
    )
    return f"""
        with given (place, alias, focus, folder) as (values {given})
        select channel_id, min(place) as place, arg_min(focus, place) as focus
        from (
            select channel_id, place, focus from given join channel_aliases on lower(given.alias) = known_as
            union all
            select channel_id, place, focus from given join folder_channels using (folder)
            semi join channels using (channel_id)
        )
        group by channel_id
    """


def podcasts_by_channel(db: Session, settings: Settings) -> dict[str, Podcast]:
    places = db.pairs(f"select channel_id, place from ({opted_in(settings)})")
    return {channel_id: settings.claims.channels[place] for channel_id, place in places.items()}


def page_folders(settings: Settings) -> list[Source]:
    """Each output_dir that holds transcript pages of the earlier pipeline."""
    folders = filter(None, (podcast.output_dir for podcast in settings.claims.channels))
    return [Source(*identify(str(folder))) for folder in dict.fromkeys(folders) if has_pipeline_pages(folder)]


def unregistered_sources(db: Session, settings: Settings) -> list[Source]:
    """Podcasts that the warehouse doesn't know yet, or has only previewed. The gate expects their focus of them."""
    known = set(
        db.column(
            """
            select known_as from channel_aliases
            where channel_id in (select channel_id from source_channels join sources using (source_id) where is_active)
                or channel_id in (select channel_id from transcripts)
            """
        )
    )
    sources = []
    for podcast in settings.claims.channels:
        if any(alias.lower() in known for alias in aliases_of(podcast.channel)):
            continue
        reference = live_reference(podcast.channel)
        if reference and reference.kind == "channel":
            sources.append(Source(*reference, podcast.name, podcast.focus))
        elif not (podcast.output_dir and has_pipeline_pages(podcast.output_dir)):
            raise FeedError(f"{podcast.channel!r} is neither a channel in the warehouse nor the handle or link of one")
    return sources


def ontology_dir(settings: Settings, podcast: Podcast) -> Path | None:
    return podcast.ontology_dir or settings.claims.ontology_dir


def required_model(settings: Settings, task: Task) -> Model:
    if model := settings.models.of(task):
        return model
    raise FeedError(f"The {task} step needs a model. Set models.model, or loom_url and loom_model in podcasts.yaml")


class ClaimsStage(Stage):
    group = "claims"
    is_on_request = True
    off_reason = "the channel hasn't opted in to claims"

    def channels(self, workspace: Workspace) -> str:
        return f"select channel_id from ({opted_in(workspace.settings)})"

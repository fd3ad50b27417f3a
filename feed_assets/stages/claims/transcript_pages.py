"""Each episode's transcript as a Markdown page, with how far its claims have got."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from feed_assets.core.settings.claims import Podcast
from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, State, ids
from feed_assets.engine.workspace import Workspace
from feed_assets.stages.adverts.spans import ADVERTS_HASH
from feed_assets.stages.claims.pipeline_pages import is_pipeline_page, set_status
from feed_assets.stages.claims.podcasts import ClaimsStage, podcasts_by_channel
from feed_assets.stages.pages import PageFolder, escaped, flat, is_ours, slug, transcript_section
from feed_assets.stages.transcripts.videos import Video, read_videos
from feed_assets.store.session import one_of
from feed_assets.store.tables.claims import TRANSCRIPT_PAGES


class TranscriptPages(ClaimsStage):
    """One Markdown page for each episode in output_dir, with its transcript and its `ingest-status`."""

    name = "transcript_pages"
    deps = ("transcripts", "assertions")
    tables = (TRANSCRIPT_PAGES,)
    unit = "episodes"

    def inputs(self, workspace: Workspace) -> str:
        return f"""
            select video_id as item_id, episodes.channel_id, episodes.title, url, episode_date, status, files,
                case status
                    when 'processed' then concat_ws(':', status, processed_at::date, claim_count)
                    when 'error' then concat_ws(':', status, failed_at::date, failure)
                    else status
                end as ingest_status,
                concat(content_hash, adverts_hash, chapters, episodes.title, url, episode_date, ingest_status, stamps)
                    as input_hash
            from episode_status as episodes
            join videos using (video_id)
            join transcripts using (video_id)
            left join {ADVERTS_HASH} using (video_id)
            left join (
                select video_id, max(failed_at) as failed_at, min(kind) as failure
                from failures where stage = 'assertions' group by video_id
            ) using (video_id)
            left join (
                select video_id, list(path order by path) as files, list(stamp order by path)::text as stamps
                from source_files where ends_with(lower(path), '.md') group by video_id
            ) using (video_id)
        """

    def relevant_settings(self, workspace: Workspace) -> object:
        claims = workspace.settings.claims
        return claims.output_dir, [(podcast.name, podcast.output_dir) for podcast in claims.channels]

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        with run.store.transaction() as db:
            podcasts = podcasts_by_channel(db, run.settings)
            videos = {video.video_id: video for video in read_videos(db, ids(items))}
        for item in items:
            podcast = podcasts[item.channel_id or ""]
            pages = PageFolder(podcast.output_dir or run.settings.claims.output_dir, run.settings)
            path = _update_earlier_page(pages.root, item.row) or _write(pages, podcast, item, videos[item.item_id])
            pages.remove_former_names(item.item_id)
            written = {TRANSCRIPT_PAGES: [{"video_id": item.item_id, "channel_id": item.channel_id, "path": str(path)}]}
            if pages.kept:
                yield Outcome(item, written, State.SKIPPED, "a person has edited its page")
            else:
                yield Outcome(item, written)

    def remove(self, run: Run, item_ids: Sequence[str]) -> None:
        with run.store.transaction() as db:
            paths = db.column(f"select path from transcript_pages where {one_of('video_id', item_ids)}")
        for path in filter(is_ours, map(Path, paths)):
            path.unlink()


def _update_earlier_page(folder: Path, episode: Row) -> Path | None:
    """A page of the earlier pipeline keeps its own status until this one has an outcome."""
    for path in map(Path, episode["files"] or ()):
        if path.parent.resolve() == folder.resolve() and is_pipeline_page(path):
            if episode["status"] not in ("downloaded", "pending"):
                set_status(path, episode["ingest_status"])
            return path
    return None


def _write(pages: PageFolder, podcast: Podcast, item: Item, video: Video) -> Path:
    episode = item.row
    title = episode["title"] or item.item_id
    front_matter = {
        "type": "Transcript",
        "ingest-status": episode["ingest_status"],
        "episode-url": episode["url"],
        "title": flat(title),
        "public": False,
        "source": podcast.name or podcast.channel,
        "episode-date": episode["episode_date"],
        "video-id": item.item_id,
        "generated": {"by": "feed-assets"},
    }
    blocks = [f"# {escaped(title)}", *transcript_section(video)]
    return pages.write(slug(episode["title"], item.item_id), front_matter, blocks)

"""Each episode's transcript as a Markdown page, with how far its claims have got."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from feed_assets.core.settings.claims import Podcast
from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, State, ids
from feed_assets.engine.workspace import Workspace
from feed_assets.stages.claims.pipeline_pages import is_pipeline_page, set_status
from feed_assets.stages.claims.podcasts import ClaimsStage, podcasts_by_channel
from feed_assets.stages.pages import PageFolder, escaped, flat, is_ours, moment, section, slug
from feed_assets.store.session import grouped, one_of
from feed_assets.store.tables.claims import TRANSCRIPT_PAGES

_PARAGRAPH_CHARACTERS = 800


class TranscriptPages(ClaimsStage):
    """One Markdown page for each episode in output_dir, with its transcript and its `ingest-status`."""

    name = "transcript_pages"
    deps = ("transcripts", "assertions")
    tables = (TRANSCRIPT_PAGES,)
    unit = "episodes"

    def inputs(self, workspace: Workspace) -> str:
        return """
            select video_id as item_id, episodes.channel_id, episodes.title, url, episode_date, status, files,
                case status
                    when 'processed' then concat_ws(':', status, processed_at::date, claim_count)
                    when 'error' then concat_ws(':', status, failed_at::date, failure)
                    else status
                end as ingest_status,
                concat(content_hash, episodes.title, url, episode_date, ingest_status, stamps) as input_hash
            from episode_status as episodes
            join videos using (video_id)
            join transcripts using (video_id)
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
            rows = db.rows(
                "select video_id, start_s, speaker, text from transcript_segments "
                f"where {one_of('video_id', ids(items))} order by position"
            )
        segments = grouped(rows, "video_id")
        for item in items:
            podcast = podcasts[item.channel_id or ""]
            pages = PageFolder(podcast.output_dir or run.settings.claims.output_dir, run.settings)
            path = _update_earlier_page(pages.root, item.row) or _write(pages, podcast, item, segments[item.item_id])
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


def _write(pages: PageFolder, podcast: Podcast, item: Item, segments: list[Row]) -> Path:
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
    blocks = [f"# {escaped(title)}", *section("Transcript", _paragraphs(segments, episode["url"]), "\n\n")]
    return pages.write(slug(episode["title"], item.item_id), front_matter, blocks)


def _paragraphs(segments: list[Row], url: str | None) -> Iterator[str]:
    """A new one starts with each speaker, and when one has grown long."""
    groups: list[list[Row]] = []
    length = 0
    for segment in segments:
        if not groups or segment["speaker"] != groups[-1][0]["speaker"] or length > _PARAGRAPH_CHARACTERS:
            groups.append([])
            length = 0
        groups[-1].append(segment)
        length += len(segment["text"])
    for group in groups:
        speaker = group[0]["speaker"] and f"**{escaped(group[0]['speaker'])}:**"
        said = escaped(" ".join(segment["text"] for segment in group))
        yield " ".join(filter(None, [moment(url, group[0]["start_s"]), speaker, said]))

"""Placing claims on topics, and writing each episode's evidence ledger."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from feed_assets.core.settings import Settings
from feed_assets.core.settings.claims import Podcast
from feed_assets.core.values import Row, clock
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, State, ids
from feed_assets.engine.workspace import Workspace
from feed_assets.stages.claims.ontology import Ontology, read_pages
from feed_assets.stages.claims.podcasts import ClaimsStage, ontology_dir, podcasts_by_channel
from feed_assets.stages.pages import PageFolder, escaped, flat, link, section, slug, wikilink
from feed_assets.store.session import grouped, one_of
from feed_assets.store.tables.claims import CLAIM_TOPICS, LEDGER_PAGES

_PROCESSED = (
    "select video_id, channel_id, input_hash, updated_at from work where stage = 'assertions' and state = 'done'"
)


def ontology_stamp(settings: Settings) -> list[object]:
    """Changes when any curated page does."""
    folders = [ontology_dir(settings, podcast) for podcast in settings.claims.channels]
    files = sorted(path for folder in set(filter(None, folders)) for path in folder.rglob("*.md") if path.is_file())
    return [folders, [(path, path.stat().st_mtime_ns, path.stat().st_size) for path in files]]


class ClaimTopics(ClaimsStage):
    """Each claim's pages in the ontology, by title, alias and meaning. Topics with no page are suggestions."""

    name = "claim_topics"
    deps = ("assertions",)
    tables = (CLAIM_TOPICS,)
    unit = "episodes"
    batch_size = 2000

    def inputs(self, workspace: Workspace) -> str:
        return (
            f"select video_id as item_id, channel_id, concat(input_hash, updated_at) as input_hash from ({_PROCESSED})"
        )

    def relevant_settings(self, workspace: Workspace) -> object:
        return ontology_stamp(workspace.settings)

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        with run.store.transaction() as db:
            podcasts = podcasts_by_channel(db, run.settings)
            claims = grouped(db.rows(f"from claim_evidence where {one_of('video_id', ids(items))}"), "video_id")
        folders = {item.item_id: ontology_dir(run.settings, podcasts[item.channel_id or ""]) for item in items}
        ontologies = {folder: Ontology(run, read_pages(folder)) for folder in set(folders.values())}
        for item in items:
            rows = [
                {key: claim[key] for key in ("video_id", "channel_id", "fingerprint")} | topic
                for claim in claims[item.item_id]
                for topic in ontologies[folders[item.item_id]].place(claim["claim"], claim["topics"])
            ]
            yield Outcome(item, {CLAIM_TOPICS: rows})


_LEDGER_ROWS = """
    select history.*, assertions.status, assertions.source_urls,
        (select list_sort(list({topic: topic, page: page})) from claim_topics
            where video_id = history.video_id and fingerprint = history.fingerprint) as placed
    from claim_history as history join assertions on assertions.fingerprint = history.claim_fingerprint
"""


class LedgerPages(ClaimsStage):
    """One Markdown page of evidence for each processed episode, under podcast-evidence/."""

    name = "ledger_pages"
    deps = ("claim_topics", "verifications")
    tables = (LEDGER_PAGES,)
    unit = "episodes"

    def inputs(self, workspace: Workspace) -> str:
        return f"""
            select video_id as item_id, videos.channel_id, title, url, published_at::date as episode_date, updated_at,
                concat(title, url, episode_date, claims_hash) as input_hash
            from ({_PROCESSED}) join videos using (video_id)
            left join (
                select video_id, sum(md5_number_lower(claims::text)) as claims_hash
                from ({_LEDGER_ROWS}) as claims group by video_id
            ) using (video_id)
        """

    def relevant_settings(self, workspace: Workspace) -> object:
        claims = workspace.settings.claims
        return claims.output_dir, [
            (podcast.name, podcast.working_dir or podcast.output_dir) for podcast in claims.channels
        ]

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        with run.store.transaction() as db:
            podcasts = podcasts_by_channel(db, run.settings)
            rows = db.rows(
                f"from ({_LEDGER_ROWS}) where {one_of('video_id', ids(items))} order by start_s, fingerprint"
            )
        claims = grouped(rows, "video_id")
        for item in items:
            podcast = podcasts[item.channel_id or ""]
            folder = podcast.working_dir or podcast.output_dir or run.settings.claims.output_dir
            pages = PageFolder(folder / "podcast-evidence", run.settings)
            path = _write_ledger(pages, podcast, item, claims[item.item_id])
            pages.remove_former_names(item.item_id)
            row = {"video_id": item.item_id, "channel_id": item.channel_id, "path": str(path)}
            if pages.kept:
                yield Outcome(item, {LEDGER_PAGES: [row]}, State.SKIPPED, "a person has edited its page")
            else:
                yield Outcome(item, {LEDGER_PAGES: [row]})


def evidence_lines(claim: Row) -> str:
    """A claim as a list item, with its status and where it was said."""
    when = "the episode" if claim["start_s"] is None else clock(claim["start_s"])
    said = ", ".join(filter(None, [link(when, claim["url"]), str(claim["episode_date"] or "")]))
    checked = "".join(f" {link(f'source {n}', url)}" for n, url in enumerate(claim["source_urls"] or (), 1))
    return (
        f"- {escaped(claim['claim'])} **{claim['status'].replace('_', ' ')}**{checked}\n"
        f"  - According to {escaped(claim['source'])} ({said}): “{escaped(claim['quote'])}”"
    )


def _write_ledger(pages: PageFolder, podcast: Podcast, item: Item, claims: list[Row]) -> Path:
    episode = item.row
    title = episode["title"] or item.item_id
    front_matter = {
        "type": "Episode",
        "title": title,
        "public": False,
        "status": "processed",
        "source": podcast.name or podcast.channel,
        "episode-url": episode["url"],
        "episode-date": episode["episode_date"],
        "ingest-date": episode["updated_at"].date(),
        "tier": min(map(_tier, claims), default=None),
        "confidence": max((claim["confidence"] for claim in claims), default=None),
        "generated": {"by": "feed-assets", "at": episode["updated_at"].isoformat(timespec="seconds")},
        "sources": sorted({flat(claim["source"]) for claim in claims}),
        "assertions": [
            {
                "fingerprint": claim["claim_fingerprint"],
                "claim": flat(claim["claim"]),
                "status": claim["status"],
                "topics": _topic_links(claim),
                "tier": _tier(claim),
                "confidence": claim["confidence"],
                "source": flat(claim["source"]),
                "claim-date": claim["episode_date"] and claim["episode_date"].isoformat(),
                "evidence": flat(claim["quote"]),
            }
            for claim in claims
        ],
    }

    def entries(is_new: bool) -> Iterator[str]:
        for claim in claims:
            if (claim["occurrence"] == 1) == is_new:
                topics = _topic_links(claim)
                yield evidence_lines(claim) + (f"\n  - On {', '.join(topics)}" if topics else "")

    missing = sorted({escaped(t["topic"]) for claim in claims for t in claim["placed"] or () if not t["page"]})
    blocks = [
        f"# {escaped(title)}",
        "" if claims else "No claim in this episode met the bar.",
        *section("Claims", entries(is_new=True)),
        *section("Further evidence for earlier claims", entries(is_new=False)),
        *section("Suggested new pages", missing, ", "),
    ]
    return pages.write(slug(title, item.item_id), front_matter | {"title": flat(title)}, blocks)


def _topic_links(claim: Row) -> list[str]:
    return [wikilink(Path(topic["page"]).stem, topic["topic"]) for topic in claim["placed"] or () if topic["page"]]


def _tier(claim: Row) -> int:
    return 1 if claim["confidence"] >= 0.85 else 2 if claim["confidence"] >= 0.6 else 3

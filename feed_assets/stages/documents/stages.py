import hashlib
from collections.abc import Iterator, Sequence

from feed_assets.core.values import digest
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, Stage, State, ids
from feed_assets.engine.workspace import Workspace
from feed_assets.stages.documents.scrub import scrub
from feed_assets.store.session import grouped, one_of
from feed_assets.store.tables.documents import CHANNEL_DOCUMENTS, CHANNEL_SIGHTINGS, VIDEO_DOCUMENTS


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


class _Scrubbing(Stage):
    group = "documents"
    deps = ("catalogue_snapshots", "video_details", "shorts_metadata")

    def relevant_settings(self, workspace: Workspace) -> object:
        corpus = workspace.settings.corpus
        return corpus.strip_emails, corpus.strip_links, corpus.strip_phones, corpus.strip_addresses


class VideoDocuments(_Scrubbing):
    """Each video's title and description, from one observation, without links or contact details."""

    name = "video_documents"
    tables = (VIDEO_DOCUMENTS,)
    batch_size = 5000

    def inputs(self, workspace: Workspace) -> str:
        return """
            select video_id as item_id, channel_id, observation_id, has_conflicting_parent,
                concat(wording_hash, has_conflicting_parent) as input_hash
            from document_observations
        """

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        chosen = one_of("observation_id", [item.row["observation_id"] for item in items])
        with run.store.transaction() as db:
            rows = db.rows(f"select video_id, title, description from video_observations where {chosen}")
        wording = {row["video_id"]: row for row in rows}
        for item in items:
            title = scrub(wording[item.item_id]["title"], run.settings.corpus)
            description = scrub(wording[item.item_id]["description"], run.settings.corpus)
            text = f"{title}\n{description}".strip()
            if item.row["has_conflicting_parent"]:
                yield Outcome(item, state=State.SKIPPED, detail="conflicting_video_parent")
            elif not text:
                yield Outcome(item, state=State.EMPTY, detail="empty_video_text")
            else:
                row = {"video_id": item.item_id, "channel_id": item.channel_id, "text": text}
                yield Outcome(item, {VIDEO_DOCUMENTS: [row | {"text_hash": text_hash(text)}]})


class ChannelDocuments(_Scrubbing):
    """Each distinct name and biography of a channel, with where and when it was seen. Never embedded."""

    name = "channel_documents"
    tables = (CHANNEL_DOCUMENTS, CHANNEL_SIGHTINGS)
    item_column = "channel_id"
    unit = "profiles"

    def inputs(self, workspace: Workspace) -> str:
        return """
            select channel_id as item_id, channel_id, sum(md5_number_lower(observation_id)) as input_hash
            from channel_observations
            group by channel_id
        """

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        with run.store.transaction() as db:
            variants = db.rows(
                f"""
                select channel_id, name, description,
                    list({{observation_id: observation_id, video_id: video_id, representation: representation,
                        observed_at: observed_at, scraped_at: scraped_at}}) as sightings
                from channel_observations where {one_of("channel_id", ids(items))}
                group by all
                """
            )
        variants_of = grouped(variants, "channel_id")
        for item in items:
            documents, sightings = {}, []
            for variant in variants_of[item.item_id]:
                name = scrub(variant["name"], run.settings.corpus)
                description = scrub(variant["description"], run.settings.corpus)
                key = {"channel_id": item.item_id, "variant_id": digest(name, description)}
                if text := f"{name}\n{description}".strip():
                    documents[key["variant_id"]] = key | {"name": name, "description": description, "text": text}
                    sightings += [key | sighting for sighting in variant["sightings"]]
            yield Outcome(item, {CHANNEL_DOCUMENTS: list(documents.values()), CHANNEL_SIGHTINGS: sightings})

"""The corpus as files. They hold no path and no time of import, so equal rows give equal bytes."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from feed_assets.core.files import write_whole, writing_whole
from feed_assets.core.settings import Settings
from feed_assets.core.values import Row, to_json
from feed_assets.store.session import Session

SPLITS = ("train", "validation", "test")
# Fewer creators than this in a held-out split say more about those creators than about unseen ones.
FEWEST_CREATORS = 5
_COUNTED_REASONS = ("identical_text_crosses_splits", "over_token_budget")

_STATED = """
    stated as (
        select observation_id, source as producer, fields[1] as scraped_text, fields[2] as source_type,
            fields[3] as source
        from (
            select observation_id, source,
                if(kind = 'captions', null, json_extract_string(payload, ['scrapedAt', 'sourceType', 'source']))
                    as fields
            from raw_observations
        )
    )
"""
_SCRAPED_AT = "coalesce(scraped_text, strftime(scraped_at, '%Y-%m-%dT%H:%M:%SZ'))"

_DOCUMENTS = f"""
    with {_STATED},
    provenance as (
        select video_id, list_sort(list({{
            scrapedAt: {_SCRAPED_AT}, sourceType: source_type, source: stated.source, producer: producer
        }})) as provenance
        from video_observations join stated using (observation_id)
        group by video_id
    ),
    described as (
        select chosen.video_id, {{
            videoId: chosen.video_id, channelId: chosen.channel_id, provenance: provenance, url: url,
            captionLanguages: caption_languages, subtitles: has_subtitles
        }} as source
        from document_observations as chosen
        join video_observations using (observation_id, video_id)
        join provenance using (video_id)
    ),
    gathered as (
        select text_hash, list_sort(list(source)) as sources
        from (select text_hash, unnest(video_ids) as video_id from corpus_documents) join described using (video_id)
        group by text_hash
    )
    select text_hash as textHash, text, token_count as tokenCount, split, sources, review_reasons as reviewReasons
    from corpus_documents join gathered using (text_hash)
    order by text_hash
"""

_CHANNELS = f"""
    with {_STATED},
    snapshots as (
        select channel_id, {{
            profile: {{channelName: name, channelDescription: description}},
            observations: list_sort(list({{
                videoId: video_id, scrapedAt: {_SCRAPED_AT}, representation: representation
            }}))
        }} as snapshot
        from channel_documents join channel_sightings using (channel_id, variant_id) join stated using (observation_id)
        group by channel_id, name, description
    )
    select channel_id as channelId, list_sort(list(snapshot)) as snapshots
    from snapshots group by channel_id order by channel_id
"""

_COUNTS = """
    select
        (select count(*) from raw_observations where kind = 'error') as excluded_error,
        (select count(*) from raw_observations where kind = 'status') as excluded_non_video_or_missing_identity,
        count(*) filter (has_conflicting_parent) as conflicting_video_parent,
        (select count(*) from work where stage = 'video_documents' and state = 'empty') as empty_video_text,
        coalesce(sum(greatest(record_count - 1, 0)) filter (not has_conflicting_parent), 0)::bigint
            as collapsed_video_observations
    from document_observations
"""


def export_corpus(db: Session, settings: Settings, folder: Path, with_parquet: bool) -> Row:
    """Write the files and return the audit."""
    tokens, documents, reasons = Counter(dict.fromkeys(SPLITS, 0)), Counter[str](), Counter[str]()
    creators: dict[str, set[str]] = {split: set() for split in SPLITS}
    with writing_whole(folder / "videos.jsonl") as clean, writing_whole(folder / "review.jsonl") as held:
        for row in _streamed(db, _DOCUMENTS):
            sources: list[Row] = row["sources"]
            row["sources"] = [{key: value for key, value in s.items() if value is not None} for s in sources]
            if row["reviewReasons"]:
                held.write(to_json(row) + "\n")
                documents["review"] += 1
                reasons.update(row["reviewReasons"])
                continue
            del row["reviewReasons"]
            clean.write(to_json(row) + "\n")
            tokens[row["split"]] += row["tokenCount"]
            documents[row["split"]] += 1
            creators[row["split"]].update(settings.corpus.creator_of(source["channelId"]) for source in sources)
    with writing_whole(folder / "channels.jsonl") as channels:
        channels.writelines(to_json(row) + "\n" for row in _streamed(db, _CHANNELS))
    audit: Row = {
        "counts": db.rows(_COUNTS)[0] | {reason: reasons[reason] for reason in _COUNTED_REASONS},
        "videoDocuments": sum(documents[split] for split in SPLITS),
        "channelRecords": db.value("select count(distinct channel_id) from channel_documents"),
        "reviewDocuments": documents["review"],
        "reviewReasons": reasons,
        "embeddingTokensBySplit": tokens,
        "tokenizer": settings.embedding.tokenizer or settings.embedding.model,
        "selectionPolicies": _policies(db),
        **_coverage(documents, creators),
    }
    write_whole(folder / "audit.json", json.dumps(audit, indent=2, sort_keys=True, ensure_ascii=False) + "\n")
    if with_parquet:
        _write_parquet(db, folder)
    return audit


def _streamed(db: Session, sql: str) -> Iterator[Row]:
    for batch in db.connection.sql(sql).to_arrow_reader(2048) or ():
        yield from batch.to_pylist()


def _policies(db: Session) -> list[Row]:
    rows = db.rows("select distinct if(kind = 'path', 'file', ref) as source, options from sources order by all")
    return [{"source": row["source"], "selection": json.loads(row["options"]) or "all listed"} for row in rows]


def _coverage(documents: Counter[str], creators: dict[str, set[str]]) -> Row:
    thin = [split for split in SPLITS if len(creators[split]) < FEWEST_CREATORS]
    warning = (
        f"Fewer than {FEWEST_CREATORS} creators in {', '.join(thin)}: "
        "this can't support a comparison on unseen creators"
    )
    return {
        "splitCoverage": {split: {"documents": documents[split], "creators": len(creators[split])} for split in SPLITS},
        "supportsUnseenCreatorComparison": not thin,
        "warnings": [warning] if thin else [],
    }


def _write_parquet(db: Session, folder: Path) -> None:
    import pyarrow.parquet as parquet

    queries = {
        "videos": f"select * exclude (reviewReasons) from ({_DOCUMENTS}) where len(reviewReasons) = 0 order by 1",
        "review": f"from ({_DOCUMENTS}) where len(reviewReasons) > 0 order by textHash",
        "channels": _CHANNELS,
    }
    for name, sql in queries.items():
        parquet.write_table(db.arrow(sql).combine_chunks(), folder / f"{name}.parquet")

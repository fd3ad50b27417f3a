"""Topics with enough evidence become dossiers for the queue, or news pages if their draft is rejected."""

import difflib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from feed_assets.core.errors import Halt
from feed_assets.core.faults import Fault
from feed_assets.core.files import read_text, write_whole
from feed_assets.core.settings import Settings
from feed_assets.core.values import Row, digest, now
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, State
from feed_assets.engine.workspace import Workspace
from feed_assets.services.chat import Unanswered
from feed_assets.stages.claims import screening
from feed_assets.stages.claims.coverage import completeness, reversed_claims
from feed_assets.stages.claims.ontology import class_slug, page_hash, read_pages
from feed_assets.stages.claims.placement import evidence_lines
from feed_assets.stages.claims.podcasts import ClaimsStage
from feed_assets.stages.pages import PageFolder, escaped, outside_ontology, section, wikilink
from feed_assets.store.session import Session, literal, one_of
from feed_assets.store.tables.claims import DOSSIERS

MIN_CLAIMS = 5
MIN_EPISODES = 2
_UNVERIFIABLE = """
    select fingerprint from assertions join work on item_id = wording_fingerprint
    where stage = 'verifications' and state = 'failed' and retry_at is null
"""


def candidates(db: Session, settings: Settings, pages_dir: Path | None = None) -> list[Row]:
    """Largest first. Topics with no page are looked up in `pages_dir`.

    A claim doesn't count if it is contradicted, or if verifying it failed and waits for `--retry`.
    """
    topics = db.rows(
        f"""
        select topic_slug, min(topic) as topic, min(page) as page, count(*) as claim_count,
            count(distinct video_id) as episode_count, list_sort(list(fingerprint)) as fingerprints
        from topic_claims
        where (status = 'supported' or (status <> 'contradicted' and confidence >= $threshold))
            and fingerprint not in ({_UNVERIFIABLE} and $has_verifier)
        group by topic_slug
        having claim_count >= {MIN_CLAIMS} and episode_count >= {MIN_EPISODES}
        order by claim_count desc, topic_slug
        """,
        threshold=settings.claims.quality_threshold,
        has_verifier=bool(settings.claims.verifier),
    )
    more_pages = {class_slug(page.title): str(page.path) for page in read_pages(pages_dir)}
    for topic in topics:
        topic["page"] = topic["page"] or more_pages.get(topic["topic_slug"])
        topic["page_sha256"] = topic["page"] and page_hash(Path(topic["page"]))
        topic["proposal_key"] = digest(topic["fingerprints"], topic["page_sha256"], topic["topic_slug"])[:16]
    return topics


class Dossiers(ClaimsStage):
    """For each topic with enough evidence: a drafted edit, a blind judgement of it, and a readable diff."""

    name = "dossiers"
    deps = ("claim_topics", "verifications")
    tables = (DOSSIERS,)
    item_column = "topic_slug"
    unit = "topics"
    is_partitioned = False

    def inputs(self, workspace: Workspace) -> str:
        with workspace.store.transaction() as db:
            topics = candidates(db, workspace.settings)
        # Those with no page come last, so that they never use up a run's limit.
        topics.sort(key=lambda topic: not topic["page"])
        listed = [
            {"item_id": topic["topic_slug"], "input_hash": topic["proposal_key"], "priority": place}
            for place, topic in enumerate(topics)
        ]
        shape = literal('[{"item_id": "text", "input_hash": "text", "priority": "int"}]')
        rows = f"from_json({literal(json.dumps(listed))}, {shape})"
        return f"select null::text as channel_id, unnest({rows}, recursive := true)"

    def relevant_settings(self, workspace: Workspace) -> object:
        return workspace.settings.claims.proposals_dir, workspace.settings.claims.working_graph_dir

    def within_run_limit(self, run: Run, items: Sequence[Item]) -> Sequence[Item]:
        return sorted(items, key=lambda item: item.row["priority"])[: run.settings.claims.max_topics_per_run]

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        outside_ontology(run.settings.claims.proposals_dir, run.settings)
        news = PageFolder(run.settings.claims.working_graph_dir, run.settings)
        with run.store.transaction() as db:
            topics = {topic["topic_slug"]: topic for topic in candidates(db, run.settings)}
        for item in items:
            yield _promote(run, item, topics[item.item_id], news)

    def remove(self, run: Run, item_ids: Sequence[str]) -> None:
        for topic_slug in item_ids:
            _remove_files(run.settings.claims.proposals_dir / topic_slug, (".json", ".diff", ".proposed.md"))
            PageFolder(run.settings.claims.working_graph_dir, run.settings).remove_others(f"{topic_slug}-news.md")


def _promote(run: Run, item: Item, topic: Row, news: PageFolder) -> Outcome:
    with run.store.transaction() as db:
        claims = db.rows(f"from assertions where {one_of('fingerprint', topic['fingerprints'])} order by fingerprint")
    dossier: Row = {
        "topic": topic["topic"],
        "topic_slug": topic["topic_slug"],
        "status": "candidate_deferred",
        "reasons": ["the ontology has no page for it"],
        "n_assertions": len(claims),
        "episodes": sorted({claim["video_id"] for claim in claims}),
        "assertion_fingerprints": topic["fingerprints"],
        "target_page": topic["page"],
        "assertions": claims,
    } | dict.fromkeys(("draft", "judge", "completeness", "ontology_propose_payload"))
    faults = []
    # A draft is made only once, and says which claims are unverified.
    awaits_verdicts = run.settings.claims.verifier and any(claim["status"] == "unverified" for claim in claims)
    try:
        if topic["page_sha256"] and awaits_verdicts:
            dossier["reasons"] = ["some of its claims are still to be verified; run `feed claims` first"]
        elif topic["page_sha256"]:
            dossier |= _screened(run, topic, claims)
    except (Halt, Unanswered) as error:
        dossier["reasons"], faults = [str(error)], [Fault(error.kind, f"{topic['topic']}: {error}")]
    row: Row = {key: dossier[key] for key in ("topic_slug", "topic", "status", "reasons")} | {
        "proposal_key": topic["proposal_key"],
        "video_ids": dossier["episodes"],
        "path": str(_write_dossier(run.settings.claims.proposals_dir, dossier)),
        "dossier": dossier,
    }
    if dossier["status"] == "candidate_rejected":
        _write_news(news, dossier)
    elif dossier["status"] == "candidate_survivor":
        news.remove_others(f"{item.item_id}-news.md")
    if dossier["status"] != "candidate_deferred":
        return Outcome(item, {DOSSIERS: [row]})
    with run.store.transaction() as db:
        db.upsert(DOSSIERS, [row])
    retry_at = now() if faults or awaits_verdicts else None
    return Outcome(item, state=State.DEFERRED, detail=row["reasons"][0], retry_at=retry_at, faults=faults)


def _screened(run: Run, topic: Row, claims: list[Row]) -> Row:
    page = read_text(Path(topic["page"]))
    edit, change = screening.draft(run, topic["topic"], page, claims)
    scores = screening.judge(run, topic["topic"], page, change, claims)
    covered = completeness(edit.content, claims)
    objections = screening.objections(scores, covered, reversed_claims(edit.content, claims))
    result = {"reasons": objections, "draft": edit.model_dump(), "judge": scores, "completeness": covered}
    if objections:
        return result | {"status": "candidate_rejected"}
    # The page must say so even if the model didn't.
    if any(claim["status"] != "supported" for claim in claims) and "unverified" not in edit.content.lower():
        edit.content += "\n\n*Some of these claims are unverified.*"
    payload = {
        "target_page": topic["page"],
        "target_page_sha256": topic["page_sha256"],
        "edit": edit.model_dump(),
        "proposed_page": screening.splice(page, edit).applied_to(page),
        "provenance": [{key: claim[key] for key in ("fingerprint", "status", "source", "url")} for claim in claims],
        "scores": {rubric: score["improvement"] for rubric, score in scores.items()} | {"completeness": covered},
    }
    return result | {"status": "candidate_survivor", "ontology_propose_payload": payload}


def _write_dossier(folder: Path, dossier: Row) -> Path:
    stem, payload = folder / dossier["topic_slug"], dossier["ontology_propose_payload"]
    _remove_files(stem, (".diff", ".proposed.md"))
    if payload:
        target = Path(payload["target_page"])
        before, after = (text.splitlines(keepends=True) for text in (read_text(target), payload["proposed_page"]))
        write_whole(
            Path(f"{stem}.diff"), "".join(difflib.unified_diff(before, after, f"a/{target.name}", f"b/{target.name}"))
        )
        write_whole(Path(f"{stem}.proposed.md"), payload["proposed_page"])
    write_whole(Path(f"{stem}.json"), json.dumps(dossier, indent=2, ensure_ascii=False, default=str) + "\n")
    return Path(f"{stem}.json")


def _remove_files(stem: Path, suffixes: Sequence[str]) -> None:
    for suffix in suffixes:
        Path(f"{stem}{suffix}").unlink(missing_ok=True)


def _write_news(news: PageFolder, dossier: Row) -> None:
    title, topic = f"{dossier['topic']}: news", wikilink(Path(dossier["target_page"]).stem, dossier["topic"])
    claims = sorted(dossier["assertions"], key=lambda claim: str(claim["episode_date"] or ""), reverse=True)
    blocks = [
        f"# {escaped(title)}",
        f"What podcasts have reported on {topic}. It is not on that page, because {' and '.join(dossier['reasons'])}.",
        *section("Evidence", map(evidence_lines, claims)),
    ]
    news.write(
        f"{dossier['topic_slug']}-news", {"type": "Note", "title": title, "public": False, "topics": [topic]}, blocks
    )

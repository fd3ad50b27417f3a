"""Handing survivors to the user's own queue, once each. Approval stays there."""

import json
from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import partial
from pathlib import Path

from feed_assets.core.faults import FaultKind
from feed_assets.core.secrets import redact
from feed_assets.core.values import now
from feed_assets.engine.run import Run
from feed_assets.engine.stage import NO_CHANNELS, Item, Outcome, State
from feed_assets.engine.workspace import Workspace
from feed_assets.stages.claims.ontology import page_hash
from feed_assets.stages.claims.podcasts import ClaimsStage
from feed_assets.stages.claims.promotion import candidates
from feed_assets.stages.claims.queues import Answer, Proposal, Receipt, propose
from feed_assets.store.session import Session
from feed_assets.store.tables.claims import SUBMISSIONS

_LOOK_AGAIN = timedelta(days=6)


class Submissions(ClaimsStage):
    """Surviving dossiers, proposed to the governed queue by a command or over HTTP."""

    name = "submissions"
    deps = ("dossiers",)
    tables = (SUBMISSIONS,)
    item_column = None
    unit = "proposals"
    is_partitioned = False

    def channels(self, workspace: Workspace) -> str:
        claims = workspace.settings.claims
        return super().channels(workspace) if claims.submit_command or claims.submit_url else NO_CHANNELS

    def inputs(self, workspace: Workspace) -> str:
        return """
            select proposal_key as item_id, null::text as channel_id, '' as input_hash, topic_slug, path, dossier
            from dossiers where status = 'candidate_survivor'
        """

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        with run.store.transaction() as db:
            sent = db.pairs("select proposal_key, status from submissions")
            current = {topic["proposal_key"] for topic in candidates(db, run.settings)}
        for item in items:
            dossier = json.loads(item.row["dossier"])
            payload = dossier["ontology_propose_payload"]
            is_page_unchanged = page_hash(Path(payload["target_page"])) == payload["target_page_sha256"]
            if sent.get(item.item_id) in (Answer.SUBMITTED, Answer.UNCLEAR):
                yield _outcome(item, Receipt(Answer(sent[item.item_id])))
            elif item.item_id in current and is_page_unchanged:
                receipt = propose(run, Proposal(dossier, Path(item.row["path"])), partial(_record, run, item))
                _record(run, item, receipt)
                yield _outcome(item, receipt)
            else:
                why = "its page or claims have changed; run `feed promote`"
                yield Outcome(item, state=State.DEFERRED, detail=why, retry_at=now())


def retry_unsent(db: Session) -> None:
    db.execute("delete from submissions where status <> 'submitted'")
    db.execute("delete from work where stage = 'submissions' and state <> 'done'")


def _outcome(item: Item, receipt: Receipt) -> Outcome:
    answer, detail = receipt
    if answer is Answer.SUBMITTED:
        return Outcome(item)
    if answer is Answer.NO_CLASS:
        return Outcome(item, state=State.SKIPPED, detail=detail, retry_at=now() + _LOOK_AGAIN)
    if answer is Answer.UNCLEAR:
        detail = f"the queue may have it ({detail or 'no reply'}); look there, and `feed submit --retry` sends it again"
    return Outcome.failed(item, FaultKind(answer), f"{item.row['topic_slug']}: {detail}")


def _record(run: Run, item: Item, receipt: Receipt) -> None:
    row = {
        "proposal_key": item.item_id,
        "topic_slug": item.row["topic_slug"],
        "status": receipt.answer,
        "detail": receipt.detail and redact(receipt.detail)[:2000],
        "submitted_at": now(),
    }
    with run.store.transaction() as db:
        db.upsert(SUBMISSIONS, [row])

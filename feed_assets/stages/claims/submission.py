"""Handing survivors to the user's own governed queue, once each. Approval stays there."""

import json
import re
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from feed_assets.core.errors import FeedError, Halt
from feed_assets.core.faults import FaultKind
from feed_assets.core.files import write_whole
from feed_assets.core.secrets import redact, secret
from feed_assets.core.values import Row, now, to_json
from feed_assets.engine.run import Run
from feed_assets.engine.stage import NO_CHANNELS, Item, Outcome, State
from feed_assets.engine.workspace import Workspace
from feed_assets.stages.claims.ontology import page_hash
from feed_assets.stages.claims.podcasts import ClaimsStage
from feed_assets.stages.claims.promotion import candidates
from feed_assets.store.session import Session
from feed_assets.store.tables.claims import SUBMISSIONS

_TIMEOUT_S = 120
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
            status, detail = sent.get(item.item_id), None
            if status not in ("submitted", "unclear"):
                if (
                    item.item_id not in current
                    or page_hash(Path(payload["target_page"])) != payload["target_page_sha256"]
                ):
                    why = "its page or claims have changed; run `feed promote`"
                    yield Outcome(item, state=State.DEFERRED, detail=why, retry_at=now())
                    continue
                status, detail = (_by_command if run.settings.claims.submit_command else _by_http)(run, item, dossier)
                _record(run, item, status, detail)
            yield _outcome(item, status, detail)


def retry_unsent(db: Session) -> None:
    db.execute("delete from submissions where status <> 'submitted'")
    db.execute("delete from work where stage = 'submissions' and state <> 'done'")


def _outcome(item: Item, status: str | None, detail: str | None) -> Outcome:
    if status == "submitted":
        return Outcome(item)
    if status == "no_class":
        return Outcome(item, state=State.SKIPPED, detail=detail, retry_at=now() + _LOOK_AGAIN)
    advice = f"the queue may have it ({detail or 'no reply'}); look there, and `feed submit --retry` sends it again"
    return Outcome.failed(
        item,
        FaultKind(status or FaultKind.FAILED),
        f"{item.row['topic_slug']}: {advice if status == 'unclear' else detail}",
    )


def _record(run: Run, item: Item, status: str, detail: str | None = None) -> None:
    row = {"proposal_key": item.item_id, "topic_slug": item.row["topic_slug"], "status": status}
    with run.store.transaction() as db:
        db.upsert(SUBMISSIONS, [row | {"detail": detail and redact(detail)[:2000], "submitted_at": now()}])


def _iri(dossier: Row) -> str:
    return f"urn:ngm:class:{dossier['topic_slug']}"


def _hypothesis(dossier: Row) -> str:
    supported = sum(claim["status"] == "supported" for claim in dossier["assertions"])
    return (
        f"Add {dossier['n_assertions']} claims from {len(dossier['episodes'])} episodes to {dossier['topic']} "
        f"({supported} supported, {dossier['n_assertions'] - supported} unverified)"
    )


def _by_command(run: Run, item: Item, dossier: Row) -> tuple[str, str | None]:
    page = Path(item.row["path"]).with_suffix(".proposed.md")
    write_whole(page, dossier["ontology_propose_payload"]["proposed_page"])
    values = {"iri": _iri(dossier), "hypothesis": _hypothesis(dossier), "page": str(page), "dossier": item.row["path"]}
    command = [
        re.sub(r"\{(iri|hypothesis|page|dossier)\}", lambda found: values[found[1]], part)
        for part in run.settings.claims.submit_command
    ]
    _record(run, item, "unclear")
    try:
        ended = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", timeout=_TIMEOUT_S
        )
    except subprocess.TimeoutExpired:
        return "unclear", None
    except OSError as error:
        _record(run, item, "refused", str(error))
        raise FeedError(f"claims.submit_command can't be run: {error}") from error
    reply: Any = {}
    with suppress(ValueError):
        reply = json.loads(ended.stdout)
    if isinstance(reply, dict) and reply.get("blockers"):
        blockers = to_json(reply["blockers"])
        has_no_class = re.search(r"(?i)(no|unknown|missing).{0,10}class|class.{0,60}not.(found|exist)", blockers)
        return "no_class" if has_no_class else "refused", blockers
    return (
        ("refused", ended.stderr.strip() or f"exit status {ended.returncode}")
        if ended.returncode
        else ("submitted", ended.stdout.strip())
    )


def _by_http(run: Run, item: Item, dossier: Row) -> tuple[str, str | None]:
    import httpx

    url, token = run.settings.claims.submit_url or "", secret("SUBMIT_TOKEN")
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    with httpx.Client(base_url=url, headers=headers, timeout=_TIMEOUT_S) as queue:
        try:
            found = queue.post("/api/ontology-agent/discover", json={"query": dossier["topic"], "limit": 20})
            results = _unwrapped(found.raise_for_status().json())["results"]
            classes = [result["iri"] for result in results]
        except httpx.HTTPError as error:
            raise Halt(FaultKind.OUTAGE, f"the queue at {url} can't be searched: {error}") from error
        except (ValueError, KeyError, TypeError) as error:
            raise Halt(FaultKind.OUTAGE, f"the queue at {url} answered a search with no list of results") from error
        if _iri(dossier) not in classes:
            return "no_class", f"the queue has no class {_iri(dossier)}"
        _record(run, item, "unclear")
        try:
            reply = queue.post("/api/ontology-agent/propose", json=_amendment(run, item, dossier))
        except httpx.HTTPError:
            return "unclear", None
    if reply.status_code in (401, 403, 410, 429, 503):
        _record(run, item, "refused", f"HTTP {reply.status_code}")
        if reply.status_code == 410:
            raise Halt(
                FaultKind.ROUTE_RETIRED, "the queue has retired its HTTP route; set claims.submit_command instead"
            )
        raise Halt(FaultKind.OUTAGE, f"the queue answered HTTP {reply.status_code}")
    if not reply.is_success:
        return ("unclear" if reply.is_server_error else "refused", f"HTTP {reply.status_code}: {reply.text[:300]}")
    with suppress(ValueError, KeyError, TypeError):
        return "submitted", str(_unwrapped(reply.json())["proposal"]["proposal_id"])
    return "unclear", "its reply names no proposal"


def _unwrapped(body: Any) -> Row:
    inner = body.get("data", body) if isinstance(body, dict) else body
    return inner if isinstance(inner, dict) else {"results": inner}


def _amendment(run: Run, item: Item, dossier: Row) -> Row:
    payload = dossier["ontology_propose_payload"]
    custom_fields = {
        "kind": "evidence_section_splice",
        "target_page": Path(payload["target_page"]).name,
        "dossier": Path(item.row["path"]).name,
        "pipeline": "feed-assets",
        **{key: to_json(payload[key]) for key in ("edit", "scores", "provenance")},
    }
    unchanged: Row = {"add_relationships": {}, "remove_relationships": {}, "add_alt_terms": []}
    amendment = (
        unchanged | dict.fromkeys(("update_definition", "update_quality_score")) | {"custom_fields": custom_fields}
    )
    agent = {"agent_id": "feed-assets", "agent_type": "evidence-pipeline", "user_id": "feed-assets"}
    return {
        "proposal": {"action": "amend", "target_iri": _iri(dossier), "amendment": amendment},
        "agentContext": agent | {"task_description": _hypothesis(dossier), "session_id": run.run_id, "confidence": 0.8},
    }

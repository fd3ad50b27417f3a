"""The two ways to a user's review queue: a command, and HTTP."""

import json
import re
import subprocess
from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from feed_assets.core.errors import FeedError, Halt
from feed_assets.core.faults import FaultKind
from feed_assets.core.files import write_whole
from feed_assets.core.secrets import secret
from feed_assets.core.values import Row, to_json
from feed_assets.engine.run import Run

if TYPE_CHECKING:
    import httpx

_TIMEOUT_S = 120
_NO_CLASS = re.compile(r"(no|unknown|missing).{0,10}class|class.{0,60}not.(found|exist)", re.IGNORECASE)


class Answer(StrEnum):
    SUBMITTED = auto()
    REFUSED = auto()
    NO_CLASS = auto()
    UNCLEAR = auto()


class Receipt(NamedTuple):
    answer: Answer
    detail: str | None = None


class Proposal(NamedTuple):
    dossier: Row
    dossier_path: Path

    @property
    def iri(self) -> str:
        return f"urn:ngm:class:{self.dossier['topic_slug']}"

    @property
    def hypothesis(self) -> str:
        claims = self.dossier["assertions"]
        supported = sum(claim["status"] == "supported" for claim in claims)
        return (
            f"Add {len(claims)} claims from {len(self.dossier['episodes'])} episodes to {self.dossier['topic']} "
            f"({supported} supported, {len(claims) - supported} unverified)"
        )


def propose(run: Run, proposal: Proposal, record: Callable[[Receipt], None]) -> Receipt:
    """`record` stores what holds if this never returns, so that nothing is sent twice after a crash."""
    send = _by_command if run.settings.claims.submit_command else _by_http
    return send(run, proposal, record)


def queue_client(url: str, timeout_s: float = _TIMEOUT_S) -> "httpx.Client":
    import httpx

    token = secret("SUBMIT_TOKEN")
    return httpx.Client(base_url=url, headers={"Authorization": f"Bearer {token}"} if token else {}, timeout=timeout_s)


def classes_like(queue: "httpx.Client", topic: str) -> list[str]:
    import httpx

    try:
        found = queue.post("/api/ontology-agent/discover", json={"query": topic, "limit": 20})
        return [result["iri"] for result in _unwrapped(found.raise_for_status().json())["results"]]
    except httpx.HTTPError as error:
        raise Halt(FaultKind.OUTAGE, f"the queue at {queue.base_url} can't be searched: {error}") from error
    except (ValueError, KeyError, TypeError) as error:
        problem = f"the queue at {queue.base_url} answered a search with no list of results"
        raise Halt(FaultKind.OUTAGE, problem) from error


def _by_command(run: Run, proposal: Proposal, record: Callable[[Receipt], None]) -> Receipt:
    page = proposal.dossier_path.with_suffix(".proposed.md")
    write_whole(page, proposal.dossier["ontology_propose_payload"]["proposed_page"])
    values = {"iri": proposal.iri, "hypothesis": proposal.hypothesis, "page": page, "dossier": proposal.dossier_path}
    command = [
        re.sub(r"\{(iri|hypothesis|page|dossier)\}", lambda found: str(values[found[1]]), part)
        for part in run.settings.claims.submit_command
    ]
    record(Receipt(Answer.UNCLEAR))
    try:
        ended = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", timeout=_TIMEOUT_S
        )
    except subprocess.TimeoutExpired:
        return Receipt(Answer.UNCLEAR)
    except OSError as error:
        record(Receipt(Answer.REFUSED, str(error)))
        raise FeedError(f"claims.submit_command can't be run: {error}") from error
    with suppress(ValueError, KeyError, TypeError):
        if blockers := json.loads(ended.stdout)["blockers"]:
            said = to_json(blockers)
            return Receipt(Answer.NO_CLASS if _NO_CLASS.search(said) else Answer.REFUSED, said)
    if ended.returncode:
        return Receipt(Answer.REFUSED, ended.stderr.strip() or f"exit status {ended.returncode}")
    return Receipt(Answer.SUBMITTED, ended.stdout.strip())


def _by_http(run: Run, proposal: Proposal, record: Callable[[Receipt], None]) -> Receipt:
    import httpx

    with queue_client(run.settings.claims.submit_url or "") as queue:
        if proposal.iri not in classes_like(queue, proposal.dossier["topic"]):
            return Receipt(Answer.NO_CLASS, f"the queue has no class {proposal.iri}")
        record(Receipt(Answer.UNCLEAR))
        try:
            reply = queue.post("/api/ontology-agent/propose", json=_amendment(proposal, run.run_id))
        except httpx.HTTPError:
            return Receipt(Answer.UNCLEAR)
    status = reply.status_code
    if status in (401, 403, 410, 429, 503):
        record(Receipt(Answer.REFUSED, f"HTTP {status}"))
        if status == 410:
            advice = "the queue has retired its HTTP route; set claims.submit_command instead"
            raise Halt(FaultKind.ROUTE_RETIRED, advice)
        raise Halt(FaultKind.OUTAGE, f"the queue answered HTTP {status}")
    if not reply.is_success:
        answer = Answer.UNCLEAR if reply.is_server_error else Answer.REFUSED
        return Receipt(answer, f"HTTP {status}: {reply.text[:300]}")
    with suppress(ValueError, KeyError, TypeError):
        return Receipt(Answer.SUBMITTED, str(_unwrapped(reply.json())["proposal"]["proposal_id"]))
    return Receipt(Answer.UNCLEAR, "its reply names no proposal")


def _unwrapped(body: Any) -> Row:
    inner = body.get("data", body) if isinstance(body, dict) else body
    return inner if isinstance(inner, dict) else {"results": inner}


def _amendment(proposal: Proposal, run_id: str) -> Row:
    payload = proposal.dossier["ontology_propose_payload"]
    amendment: Row = {
        "add_relationships": {},
        "remove_relationships": {},
        "add_alt_terms": [],
        "update_definition": None,
        "update_quality_score": None,
        "custom_fields": {
            "kind": "evidence_section_splice",
            "target_page": Path(payload["target_page"]).name,
            "dossier": proposal.dossier_path.name,
            "pipeline": "feed-assets",
            **{key: to_json(payload[key]) for key in ("edit", "scores", "provenance")},
        },
    }
    agent = {"agent_id": "feed-assets", "agent_type": "evidence-pipeline", "user_id": "feed-assets"}
    return {
        "proposal": {"action": "amend", "target_iri": proposal.iri, "amendment": amendment},
        "agentContext": agent | {"task_description": proposal.hypothesis, "session_id": run_id, "confidence": 0.8},
    }

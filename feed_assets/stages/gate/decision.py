"""The gate's checks, in order."""

from feed_assets.core.errors import Halt
from feed_assets.core.faults import Fault, FaultKind
from feed_assets.core.settings.models import Model
from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.services.chat import Chat, Unanswered
from feed_assets.stages.gate.expectation import describes_a_person, is_only_the_name
from feed_assets.stages.gate.identity import SAMPLE_SIZE, SECOND_OPINION, Finding, check_identity, check_junk

# The key in a verdict's evidence which says that the model is still to be asked.
AWAITS_OPINION = "awaits_opinion"


def decide(run: Run, channel: Row, is_paid: bool) -> list[Finding]:
    """What was found. The last finding's verdict is the channel's."""
    with run.store.transaction() as db:
        # Sampled by hash, so that one new upload seldom changes the evidence.
        sample = db.pairs(
            "select video_id, title from videos where channel_id = $id and title is not null "
            f"order by md5(video_id) limit {SAMPLE_SIZE}",
            id=channel["channel_id"],
        )
    titles, expect = list(sample.values()), channel["expect"]
    if channel["moved"]:
        return [Finding("REVIEW", channel["moved"], {})]
    if not titles:
        is_empty = channel["is_listed"]
        return [
            Finding("NO_GO", "it has no videos", {}) if is_empty else Finding("REVIEW", "nothing could be listed", {})
        ]
    if junk := check_junk(titles, expect):
        return [junk]
    if not expect:
        evidence = {"titles": titles[:5]}
        if is_paid:
            return [Finding("REVIEW", "a paid run needs an `expect` text, or approval by `feed override`", evidence)]
        return [Finding("GO", "nothing is paid for, so no `expect` text is needed", evidence)]
    too_little = "which is too little to judge by; say what it publishes"
    if is_only_the_name(expect, channel["name"], channel["handle"]):
        return [Finding("REVIEW", f"`expect` is only the channel's name, {too_little}", {"closest": titles[:3]})]
    keyless = check_identity(channel["name"], titles, expect)
    if keyless.verdict != "GO" and describes_a_person(expect):
        return [Finding("REVIEW", f"`expect` describes a person, {too_little}", keyless.evidence)]
    return _with_second_opinion(run, channel, sample, keyless)


def verdict_columns(findings: list[Finding]) -> Row:
    return {
        "verdict": findings[-1].verdict,
        "reasons": [finding.reason for finding in reversed(findings)],
        "evidence": {key: value for finding in findings for key, value in finding.evidence.items()},
    }


def _with_second_opinion(run: Run, channel: Row, sample: dict[str, str], keyless: Finding) -> list[Finding]:
    """A NO_GO channel must cost nothing. So a paid model isn't asked about one, and can't make one."""
    model = run.settings.models.of("gate")
    if model is None or (keyless.verdict == "NO_GO" and not model.is_free):
        return [keyless]
    data = {"expect": channel["expect"], "name": channel["name"], "titles": list(sample.values())}
    try:
        opinion = run.shared(Chat).ask(model, SECOND_OPINION, data, None, list(sample))
    except (Halt, Unanswered) as error:
        fault = Fault(error.kind, f"the model gave no second opinion: {error}")
        return [_meanwhile(run, channel, keyless, model, fault)]
    verdict = _combined_verdict(keyless.verdict, opinion.fit, model)
    return [keyless, Finding(verdict, f"{model.model} says {opinion.fit}: {opinion.reason}", {"model": opinion.fit})]


def _meanwhile(run: Run, channel: Row, keyless: Finding, model: Model, fault: Fault) -> Finding:
    """Until the model can be asked, what it said of earlier titles holds. In a preview that is no fault."""
    verdict, reason, evidence = keyless.verdict, keyless.reason, keyless.evidence | {AWAITS_OPINION: True}
    if fit := _last_opinion(run, channel):
        verdict, reason = _combined_verdict(verdict, fit, model), f"{model.model} last said {fit}"
        evidence["model"] = fit
    if fault.kind is FaultKind.CAP_REACHED and not run.settings.budget.run_usd:
        return Finding(verdict, f"{reason}; a run will first ask {model.model} for a second opinion", evidence)
    return Finding(verdict, f"{reason}; {fault.detail}", evidence, fault)


def _combined_verdict(keyless_verdict: str, fit: str, model: Model) -> str:
    if fit == "matches":
        return "REVIEW" if keyless_verdict == "NO_GO" else "GO"
    return "NO_GO" if fit == "different" and model.is_free and keyless_verdict != "GO" else "REVIEW"


def _last_opinion(run: Run, channel: Row) -> str | None:
    with run.store.transaction() as db:
        return db.value(
            "select evidence ->> 'model' from current_verdicts where channel_id = $id and expect = $expect",
            id=channel["channel_id"],
            expect=channel["expect"],
        )

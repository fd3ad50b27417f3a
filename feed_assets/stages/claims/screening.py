"""Drafting an edit to a page, and the instruments that decide whether it is an improvement."""

import hashlib
import re
from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel

from feed_assets.core.faults import FaultKind
from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.services.bounds import characters
from feed_assets.services.chat import Chat, Prompt, Unanswered
from feed_assets.sources.captions.markdown import split_front_matter
from feed_assets.stages.claims.podcasts import required_model

MIN_PROSE = -0.5
MIN_COMPLETENESS = 0.6
# The judge reads this much around the edit. Shown only a long page's start, it would see no change.
JUDGED_CHARACTERS = 6000
_DRAFTS = 2
_HEADING = re.compile(r"^(#{1,6}) ", re.MULTILINE)


class Edit(BaseModel):
    mode: Literal["insert_after", "replace_section"]
    anchor: Annotated[str, characters(1000)]
    # It may be longer than any bound that llama.cpp takes, so only the limit on tokens bounds it.
    content: str


class Comparison(BaseModel):
    factual_grounding: int
    relevance: int
    coherence: int
    better_version: Literal["A", "B", "tie"]
    improvement: Literal[-2, -1, 0, 1, 2]


DRAFT = Prompt(
    "draft",
    "dossiers",
    "Work the claims into the page as one edit, in the page's own style. `anchor` is a line of the page's body, "
    "copied exactly, that occurs once. With `insert_after`, `content` follows that line. With `replace_section`, "
    "the anchor is a heading and `content` replaces the text under it, keeping what still holds. Cover every "
    "claim, attribute it to its source and date, call it unverified unless its status is `supported`, and add "
    "nothing else. Write plain Markdown, with no HTML and no `key:: value` lines.",
    Edit,
    max_output_tokens=12_288,
)
_JUDGING = (
    "Compare two versions of part of a reference page. {} Rate version B from 0 to 5 for `factual_grounding`, "
    "`relevance` and `coherence`. Say which version is better, and give `improvement` from -2 (B is much worse) "
    "to 2 (B is much better)."
)
RUBRICS = {
    name: Prompt("judge", "dossiers", _JUDGING.format(question), Comparison, max_output_tokens=2048)
    for name, question in {
        "prose": "Judge the writing: clarity, order and flow.",
        "informativeness": "Judge how useful each is to a reader who wants current knowledge of the topic.",
    }.items()
}


class Splice(NamedTuple):
    """`page[start:end]` gives way to `text`."""

    start: int
    end: int
    text: str

    def applied_to(self, page: str) -> str:
        return page[: self.start] + self.text + page[self.end :]


def splice(page: str, edit: Edit) -> Splice:
    """Raises ValueError, saying what is wrong, unless the edit leaves the rest of the page as it is."""
    anchor, content = edit.anchor.strip(), edit.content.strip()
    body_start = len(page) - len(split_front_matter(page)[1])
    if not anchor or page.count(anchor) != 1 or page.index(anchor) < body_start:
        raise ValueError("the anchor must occur exactly once, in the page's body")
    if not content or re.search(r"^\W*[\w-]+:: |<[a-zA-Z!/]|!\[", content, re.MULTILINE):
        raise ValueError("the content is empty, or has HTML, an image or a `key:: value` line")
    at = page.index(anchor)
    line_end = (page + "\n").index("\n", at + len(anchor))
    if edit.mode == "insert_after":
        blank_line = "" if page.startswith("\n\n", line_end) else "\n"
        return Splice(line_end, line_end, f"\n\n{content}{blank_line}")
    heading = _HEADING.match(page, page.rfind("\n", 0, at) + 1)
    if not heading:
        raise ValueError("replace_section needs a heading as its anchor")
    ends = (found.start() for found in _HEADING.finditer(page, line_end) if len(found[1]) <= len(heading[1]))
    return Splice(
        line_end, next(ends, len(page)), f"\n\n{content.removeprefix(page[heading.start() : line_end]).strip()}\n\n"
    )


def draft(run: Run, topic: str, page: str, claims: Sequence[Row]) -> tuple[Edit, Splice]:
    model = required_model(run.settings, "draft")
    told = [{key: claim[key] for key in ("claim", "source", "episode_date", "status")} for claim in claims]
    data: Row = {"topic": topic, "page": page, "claims": told}
    for _ in range(_DRAFTS):
        edit = run.shared(Chat).ask(model, DRAFT, data, None, _episodes(claims))
        try:
            return edit, splice(page, edit)
        except ValueError as error:
            data = data | {"your_last_edit": edit.model_dump(), "why_it_failed": str(error)}
    raise Unanswered(FaultKind.INVALID, f"the draft can't be applied: {data['why_it_failed']}")


def judge(run: Run, topic: str, page: str, change: Splice, claims: Sequence[Row]) -> dict[str, Row]:
    """By rubric. The judge isn't told which version is new, and `improvement` is the new one's."""
    model = required_model(run.settings, "judge")
    lead = page[max(0, change.start - JUDGED_CHARACTERS // 2) : change.start]
    tail = page[change.end : change.end + JUDGED_CHARACTERS // 2]
    before, after = lead + page[change.start : change.end] + tail, lead + change.text + tail
    scores = {}
    for rubric, prompt in RUBRICS.items():
        is_swapped = bool(hashlib.sha256(f"42|{topic}|{rubric}".encode()).digest()[0] % 2)
        data = {
            "topic": topic,
            "version_a": after if is_swapped else before,
            "version_b": before if is_swapped else after,
        }
        reply = run.shared(Chat).ask(model, prompt, data, None, _episodes(claims))
        improvement = -reply.improvement if is_swapped else reply.improvement
        scores[rubric] = reply.model_dump() | {"improvement": improvement, "new_version": "A" if is_swapped else "B"}
    return scores


def objections(scores: dict[str, Row], covered: float, reversed_claims: Sequence[str]) -> list[str]:
    prose, informativeness = scores["prose"]["improvement"], scores["informativeness"]["improvement"]
    found = [f"it says the opposite of “{claim}”" for claim in reversed_claims]
    if prose < MIN_PROSE:
        found.append(f"the prose is worse ({prose})")
    if informativeness <= 0:
        found.append(f"it is no more informative ({informativeness})")
    if covered < MIN_COMPLETENESS:
        found.append(f"it covers {covered:.0%} of the claims, under {MIN_COMPLETENESS:.0%}")
    return found


def _episodes(claims: Sequence[Row]) -> list[str]:
    return sorted({claim["video_id"] for claim in claims})

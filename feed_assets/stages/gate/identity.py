"""Does a channel publish what is expected of it? Judged by its titles, since a handle is not a brand."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import BaseModel

from feed_assets.core.faults import Fault
from feed_assets.core.settings import Settings
from feed_assets.core.values import Row
from feed_assets.engine.cost import CHARACTERS_A_SECOND, Cost, Job
from feed_assets.services.bounds import characters
from feed_assets.services.chat import Prompt
from feed_assets.services.embedding.local import embed_freely, unit

SAMPLE_SIZE = 60
FEWEST_TITLES = 3
_TITLE_CHARACTERS = 100
# Cosines under the default local model, which the gate always uses because it is free.
# docs/benchmarks.md has the measurement.
GO_FROM = 0.30
NO_GO_BELOW = 0.15
# One title that fits this well means that the expectation may only be too narrow.
LONE_MATCH = 0.35

_JUNK = re.compile(
    r"\b(official (music )?video|official audio|lyrics?|karaoke|asmr|white noise|rain sounds|sleep music|lo-?fi"
    r"|relaxing music|full album|no commentary|\d+ hours? (of|loop)|try not to laugh|funny (fails|moments)"
    r"|free (robux|v-?bucks)|giveaway)\b",
    re.IGNORECASE,
)


class Finding(NamedTuple):
    verdict: str
    reason: str
    evidence: Row
    fault: Fault | None = None


def check_junk(titles: Sequence[str], expect: str | None) -> Finding | None:
    """Music, ambience and spam have no speech worth a transcript."""
    junk = [title for title in titles if _JUNK.search(title)]
    if len(junk) >= 0.6 * len(titles) and not _JUNK.search(expect or ""):
        verdict = "NO_GO" if len(titles) >= FEWEST_TITLES else "REVIEW"
        return Finding(
            verdict, f"{len(junk)} of {len(titles)} titles look like music, ambience or spam", {"junk": junk[:5]}
        )
    if len(titles) >= 10 and len({title.casefold() for title in titles}) <= len(titles) / 5:
        return Finding("REVIEW", "most uploads repeat the same few titles", {"junk": list(titles[:5])})
    return None


def check_identity(name: str, titles: Sequence[str], expect: str) -> Finding:
    # Two creators may share a name, so the name itself is no evidence.
    own_name = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.IGNORECASE)
    texts = [own_name.sub(" ", text).strip() or text for text in (expect, *titles)]
    wanted, *vectors = embed_freely(texts)
    fits = np.array(vectors) @ wanted
    order = np.argsort(-fits)
    # The titles' mean stands for the channel's subject; the median says whether most of them share it.
    score = float(unit(np.mean(vectors, axis=0)) @ wanted + np.median(fits)) / 2
    evidence = {
        "score": round(score, 3),
        "best_fit": round(float(fits.max()), 3),
        "closest": [titles[i] for i in order[:3]],
        "furthest": [titles[i] for i in order[-3:]],
    }
    if score >= GO_FROM:
        return Finding("GO", f"its titles fit the expectation (score {score:.2f})", evidence)
    if not _is_latin(" ".join(titles)) or not _is_latin(expect):
        return Finding("REVIEW", "the keyless check reads English only", evidence)
    if score < NO_GO_BELOW and fits.max() < LONE_MATCH and len(titles) >= FEWEST_TITLES:
        return Finding("NO_GO", f"its titles don't fit the expectation (score {score:.2f})", evidence)
    return Finding("REVIEW", f"its titles fit only in part (score {score:.2f}); is `expect` too narrow?", evidence)


def _is_latin(text: str) -> bool:
    letters = re.findall(r"[^\W\d_]", text)
    return sum(letter.isascii() for letter in letters) >= 0.9 * len(letters)


class IdentityOpinion(BaseModel):
    fit: Literal["matches", "partly", "different"]
    reason: Annotated[str, characters(400)]


SECOND_OPINION = Prompt(
    "gate",
    "preflight_verdicts",
    "Decide whether a YouTube channel publishes what `expect` describes. Judge by the titles: a name or "
    "biography can mislead, and two creators may share a name. Answer `partly` when the expectation is narrower "
    "than the channel or you can't tell, and `different` only for a plainly unrelated channel. Give one sentence "
    "as the reason.",
    IdentityOpinion,
    max_output_tokens=2048,
)


def second_opinion_cost(settings: Settings) -> Cost | None:
    titles = Job(SAMPLE_SIZE * _TITLE_CHARACTERS / CHARACTERS_A_SECOND, None, 1)
    return SECOND_OPINION.forecast(settings.models.of("gate"), [titles])

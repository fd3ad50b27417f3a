"""A transcript's strength in each voice, keyless or by a model."""

import re
from dataclasses import replace
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import BaseModel

from feed_assets.core.faults import FaultKind
from feed_assets.core.settings.embedding import Embedding
from feed_assets.core.settings.models import Model
from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.services.bounds import characters, entries
from feed_assets.services.chat import Prompt, Unanswered
from feed_assets.services.embedding.embedder import Embedder, Text
from feed_assets.stages.evidence.reading import read_transcript
from feed_assets.stages.evidence.transcript import load_transcripts

KEYLESS_SCORER = "embeddings"
_MOST_VOICES = 200
SAMPLES = 10
SAMPLE_CHARACTERS = 400
# Under the default local model, unrelated text has a cosine of about the first, and a plain match the second.
_UNRELATED, _MATCHING = 0.1, 0.45
_OWN_EXPERIENCE = re.compile(r"\b(i|my|me|i'm|i've|myself)\b", re.IGNORECASE)
_SELLING = re.compile(
    r"\b(our (product|platform|solution|customer)s?|buy now|free trial|discount|promo code|request a demo)\b",
    re.IGNORECASE,
)


class Scores(NamedTuple):
    strengths: dict[str, float]
    fidelity: float
    scorer: str


def by_embeddings(run: Run, video: Row) -> Scores:
    """From the title and evenly spread samples, with the free local model whatever the index uses."""
    voices, text = run.settings.lens.voices, video["text"]
    step = max(SAMPLE_CHARACTERS, len(text) // SAMPLES + 1)
    samples = [text[at : at + SAMPLE_CHARACTERS] for at in range(0, len(text), step)]
    texts = [Text(f"{voice.name}: {voice.description}") for voice in voices]
    texts += [Text(sample, video_id=video["video_id"]) for sample in filter(None, [video["title"], *samples])]
    vectors = Embedder(run, Embedding()).embed("relevance", texts)
    fits = vectors[len(voices) :] @ vectors[: len(voices)].T
    best_third = max(1, len(samples) // 3)
    best_fits = np.sort(fits, axis=0)[-best_third:].mean(axis=0)
    strengths = np.clip((best_fits - _UNRELATED) / (_MATCHING - _UNRELATED), 0, 1)
    return Scores({v.name: float(s) for v, s in zip(voices, strengths, strict=True)}, _fidelity(text), KEYLESS_SCORER)


def _fidelity(text: str) -> float:
    """People who tell of their own work say "I" in about three words of a hundred. Sales phrases count against."""
    words = text.count(" ") + 1
    first_person = min(1, len(_OWN_EXPERIENCE.findall(text)) / words / 0.03)
    return first_person / (1 + 200 * len(_SELLING.findall(text)) / words)


class VoiceStrength(BaseModel):
    name: Annotated[str, characters(120)]
    strength: float


class VoicesHeard(BaseModel):
    voices: Annotated[list[VoiceStrength], entries(_MOST_VOICES)]
    fidelity: float


PROMPT = Prompt(
    "relevance",
    "relevance",
    "For each of the listed voices, give its `strength` in the transcript from 0 to 1: how far such a person is "
    "speaking, or their concerns are the subject. Every listed voice counts equally; don't favour one field. Then "
    "give `fidelity` from 0 to 1: how far a real end user speaks from experience, and not a seller, presenter or "
    "narrator.",
    VoicesHeard,
    max_output_tokens=2048,
    typical_output_tokens=150,
    half_share=1,
)


def by_model(run: Run, model: Model, video: Row) -> Scores:
    voices = run.settings.lens.voices
    data = {"voices": [voice.model_dump(exclude={"weight"}) for voice in voices]}
    with run.store.transaction() as db:
        transcript = load_transcripts(db, [video["video_id"]])[video["video_id"]]

    def rates_every_voice(reply: VoicesHeard) -> bool:
        return {voice.name.casefold() for voice in voices} <= {voice.name.casefold() for voice in reply.voices}

    prompt = replace(PROMPT, list_share=len(voices) / _MOST_VOICES)
    replies = read_transcript(run, model, prompt, transcript, data, fits_brief=rates_every_voice).replies
    heard = [(v.name.casefold(), v.strength) for reply in replies for v in reply.voices]
    if not any(name == voice.name.casefold() for name, _ in heard for voice in voices):
        raise Unanswered(FaultKind.INVALID, "the model rated none of the lens's voices")
    # A voice that leads one part of a long video makes the video worth keeping.
    strengths = {v.name: _share(max([s for n, s in heard if n == v.name.casefold()], default=0)) for v in voices}
    return Scores(strengths, _share(sum(reply.fidelity for reply in replies) / len(replies)), model.model or "")


def _share(value: float) -> float:
    return min(1.0, max(0.0, value))

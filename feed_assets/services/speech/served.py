"""An OpenAI-compatible transcription server, paid by the minute through the ledger."""

import hashlib
import io
import math
import time
import wave
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import numpy as np
from babel import Locale
from pydantic import BaseModel, FiniteFloat, ValidationError

from feed_assets.core.sanitize import sanitized
from feed_assets.core.settings.speech import Speech
from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.services.ledger import Purchase
from feed_assets.services.openai_calls import billed, openai_client, provider_name
from feed_assets.services.paid_calls import RequestRejected, Service, unreadable_reply
from feed_assets.services.proxies import refuse_paid_proxy
from feed_assets.services.speech.audio import RATE
from feed_assets.services.speech.listener import Keep, Piece
from feed_assets.services.speech.pace import thread_count
from feed_assets.services.speech.utterances import Utterance, is_invented
from feed_assets.services.speech.windows import Window, speech_windows

_TIMED, _UNTIMED = "verbose_json", "json"
# Where a reply has no times, the piece is the segment. So it holds no long pause, and is short for OpenAI's GPT
# models, which never give any.
_LONGEST_PAUSE_S, _TIMED_PIECE_S, _UNTIMED_PIECE_S = 4, 30, 15
# How far Whisper's own times may be off, and so on the wrong side of a pause that was cut out.
_SLACK_S = 0.6
_LEAST_BILLED_S = {"api.groq.com": 10}


class _Segment(BaseModel):
    start: FiniteFloat
    end: FiniteFloat
    text: str
    avg_logprob: float | None = None
    no_speech_prob: float | None = None


class _Reply(BaseModel):
    text: str
    language: str | None = None
    segments: list[_Segment] | None = None


class ServedListener:
    def __init__(self, run: Run, stage: str, settings: Speech) -> None:
        assert settings.base_url
        self._run, self._stage, self._settings, self._base_url = run, stage, settings, settings.base_url
        self._client = openai_client(settings.base_url, settings.api_key_env, timeout_s=300)
        if settings.usd_per_minute is None and not settings.price:
            refuse_paid_proxy(self._client, "speech.usd_per_minute")
        self._format = _UNTIMED if settings.is_gpt else _TIMED
        self.concurrency = thread_count(settings)

    def pieces(self, samples: Iterable[np.ndarray]) -> Iterator[Piece]:
        longest_s = _UNTIMED_PIECE_S if self._settings.is_gpt else _TIMED_PIECE_S
        return ([window] for window in speech_windows(samples, longest_s, _LONGEST_PAUSE_S))

    def hear(self, piece: Piece, channel_id: str, keep: Keep) -> None:
        """A server that rejects the request for times is asked without it, from then on."""
        (window,) = piece
        response_format = self._format
        try:
            self._request(window, channel_id, keep, response_format)
        except RequestRejected:
            if response_format == _UNTIMED:
                raise
            self._request(window, channel_id, keep, _UNTIMED)
            self._format = _UNTIMED

    def read(self, piece: Piece, reply: Any) -> list[Utterance]:
        (window,) = piece
        heard = _Reply.model_validate(reply)
        language = self._settings.language or _language_code(heard.language)
        if heard.segments:
            kept = [s for s in heard.segments if not is_invented(s.no_speech_prob or 0, s.avg_logprob or 0)]
            said = [Utterance(*_times(window, segment), segment.text.strip(), language) for segment in kept]
        else:
            said = [Utterance(window.start_s, window.end_s, heard.text.strip(), language)]
        return [utterance for utterance in said if utterance.text]

    def _request(self, window: Window, channel_id: str, keep: Keep, response_format: str) -> None:
        settings, started = self._settings, time.monotonic()
        billed_s = max(math.ceil(window.length_s), _LEAST_BILLED_S.get(settings.host, 0))
        provider = provider_name(self._base_url, settings.model)
        sound_hash = hashlib.sha256(window.samples.tobytes()).hexdigest()
        purchase = Purchase(provider, self._stage, channel_id, settings.price * billed_s / 60, request_hash=sound_hash)
        options: Row = {"model": settings.model, "response_format": response_format}
        if settings.language:
            options["language"] = settings.language

        def call() -> Any:
            return self._client.audio.transcriptions.create(file=("piece.wav", _wav(window), "audio/wav"), **options)

        def store(reply: Any) -> None:
            keep(self._understood(reply), time.monotonic() - started)

        billed(self._run, self._base_url, settings.model, purchase, call, store)

    def _understood(self, reply: Any) -> Any:
        content = reply.model_dump(exclude_unset=True, warnings=False) if isinstance(reply, BaseModel) else reply
        try:
            _Reply.model_validate(content)
        except ValidationError as error:
            raise unreadable_reply(Service(self._base_url)) from error
        return sanitized(content)


def _times(window: Window, segment: _Segment) -> tuple[float, float]:
    slack_s = min(_SLACK_S, max(0, segment.end - segment.start) / 2)
    start_s, _ = window.in_recording(segment.start, segment.end, around_s=segment.start + slack_s)
    _, end_s = window.in_recording(segment.start, segment.end, around_s=segment.end - slack_s)
    return start_s, max(start_s, end_s)


@cache
def _language_code(stated: str | None) -> str | None:
    """Some servers give a code, and others a name in English."""
    codes = {name.lower(): code for code, name in Locale("en").languages.items()}
    return codes.get(stated.lower(), stated.lower()) if stated else None


def _wav(window: Window) -> bytes:
    """The one format that every server reads."""
    content = io.BytesIO()
    with wave.open(content, "wb") as file:
        file.setnchannels(1)
        file.setsampwidth(2)
        file.setframerate(RATE)
        file.writeframes(window.samples.tobytes())
    return content.getvalue()

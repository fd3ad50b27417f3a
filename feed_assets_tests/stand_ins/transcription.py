"""An OpenAI-compatible transcription server, and the sound of videos at the YouTube stand-in."""

import email
import io
import math
import wave
import zlib

import numpy as np

from feed_assets_tests.stand_ins.models import api_error
from feed_assets_tests.stand_ins.server import Reply, StandIn

USD_PER_MINUTE = 0.06
_MOST_BYTES = 25_000_000
_STEP_S, _PAUSE_STEPS, _LOUD = 0.05, 5, 30


def form_of(request):
    message = email.message_from_bytes(f"content-type: {request.headers['content-type']}\n\n".encode() + request.body)
    parts = {part.get_param("name", header="content-disposition"): part for part in message.get_payload()}
    return {name: part.get_payload(decode=True) for name, part in parts.items()}


class TranscriptionServer(StandIn):
    """It knows no words. Each stretch of sound between silences gets a sentence that is made from its samples."""

    def __init__(self):
        super().__init__()
        self.base_url = f"{self.url}/v1"
        self.gives_times = True
        self.bill = 0.0
        # A checksum of each upload that was billed.
        self.heard = []

    def answer(self, request):
        form = form_of(request)
        is_verbose = form["response_format"] == b"verbose_json"
        if request.path != "/v1/audio/transcriptions":
            return api_error(404, "not_found")
        if len(form["file"]) > _MOST_BYTES:
            return api_error(413, "file_too_large")
        if is_verbose and not self.gives_times:
            return api_error(400, "unsupported_value")
        with wave.open(io.BytesIO(form["file"])) as file:
            samples, rate = np.frombuffer(file.readframes(file.getnframes()), np.int16), file.getframerate()
        seconds = math.ceil(len(samples) / rate)
        self.bill += USD_PER_MINUTE * seconds / 60
        self.heard.append(zlib.crc32(form["file"]))
        segments = _segments(samples, rate)
        reply = {"text": "".join(s["text"] for s in segments), "usage": {"type": "duration", "seconds": seconds}}
        return reply | {"language": "english", "duration": seconds, "segments": segments} if is_verbose else reply


def _segments(samples, rate):
    step = round(_STEP_S * rate)
    levels = np.abs(samples[: len(samples) // step * step].reshape(-1, step).astype(int)).max(axis=1)
    loud = np.flatnonzero(levels > _LOUD)
    stretches = np.split(loud, np.flatnonzero(np.diff(loud) > _PAUSE_STEPS) + 1)
    return [
        {
            "start": float(stretch[0] * _STEP_S),
            "end": float(stretch[-1] * _STEP_S),
            "text": f" This is stretch {zlib.crc32(samples[stretch[0] * step : stretch[-1] * step])} of the talk.",
            "avg_logprob": -0.2,
            "no_speech_prob": 0.01,
        }
        for stretch in stretches
        if len(stretch)
    ]


def is_audio_download(request):
    return request.path == "/videoplayback"


def serve_audio(youtube, sounds):
    """Give the videos with these ids this sound, among the other formats that YouTube offers."""
    usual_answer = youtube.answer

    def answer(request):
        if is_audio_download(request):
            content = sounds[request.query["id"]] if request.query["itag"] == "249" else b"another format"
            return Reply(content, headers={"content-type": "audio/webm"})
        reply = usual_answer(request)
        if request.path == "/youtubei/v1/player" and (video_id := request.json["videoId"]) in sounds:
            reply["streamingData"]["adaptiveFormats"] = [
                _format(video_id, 278, 'video/webm; codecs="vp9"', 48_000),
                _format(video_id, 140, 'audio/mp4; codecs="mp4a.40.2"', 130_000),
                _format(video_id, 249, 'audio/webm; codecs="opus"', 52_000),
            ]
        return reply

    youtube.answer = answer


def _format(video_id, itag, mime_type, bitrate):
    url = f"https://r1.googlevideo.com/videoplayback?id={video_id}&itag={itag}&sig=SECRET"
    return {"itag": itag, "url": url, "mimeType": mime_type, "bitrate": bitrate}

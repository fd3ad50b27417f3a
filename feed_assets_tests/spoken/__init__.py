"""Recordings for tests, put together from the sentences in this folder, silence and made-up music.

Piper's public-domain voice `en_US-ljspeech-medium` speaks the English sentences, and eSpeak NG the German one.
"""

from functools import cache
from pathlib import Path

import av
import numpy as np

from feed_assets.services.speech.audio import RATE, read_samples

SENTENCES = {
    "lighthouse": "The keeper of the lighthouse climbs the stairs every evening to polish the lamp.",
    "bees": "Honey bees dance in a circle to tell the others where the flowers are growing.",
    "glacier": "A glacier moves slowly down the valley and carries heavy stones along with it.",
    "violin": "She learned to play the violin in a small village beside the river.",
    "bread": "Good bread needs only water, salt, and a long night in a cold kitchen.",
    "train": "The last train to the coast leaves the station shortly after midnight.",
    "german": "Guten Morgen. Heute ist das Wetter sehr schön, und wir gehen mit den Kindern in den Garten.",
}
_CODECS = {
    ".mp3": "libmp3lame",
    ".wav": "pcm_s16le",
    ".m4a": "aac",
    ".mp4": "aac",
    ".flac": "flac",
    ".webm": "libopus",
    ".ogg": "libopus",
}


@cache
def sentence(name):
    return np.concatenate(list(read_samples(Path(__file__).with_name(f"{name}.opus"))))


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.int16)


def music(seconds):
    """Plucked chords over a drum."""
    chance, times = np.random.default_rng(1), np.arange(RATE // 2) / RATE
    beats = []
    for _ in range(round(seconds * 2)):
        pitches = 220 * 2 ** ((chance.choice([0, 3, 5, 7, 10]) + np.array([0, 4, 7, 12])) / 12)
        chord = sum(np.sin(2 * np.pi * pitch * n * times) / n for pitch in pitches for n in (1, 2, 3))
        beats.append(chord * np.exp(-3 * times) + chance.normal(size=len(times)) * np.exp(-30 * times))
    return (np.concatenate(beats) * 2500).astype(np.int16)


def compose(*parts):
    """Parts are sentences' names, seconds of silence, or samples. Gives the sound, and when each sentence is spoken."""
    sounds, spans = [], {}
    for part in parts:
        if isinstance(part, str):
            start_s = sum(map(len, sounds)) / RATE
            spans[part] = (start_s, start_s + len(sentence(part)) / RATE)
            sounds.append(sentence(part))
        else:
            sounds.append(part if isinstance(part, np.ndarray) else silence(part))
    return np.concatenate(sounds), spans


def write_recording(path, *parts, rate=RATE, layout="mono"):
    """In the format that its suffix names; an MP4 has pictures too. Returns when each sentence is spoken."""
    samples, spans = compose(*parts)
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as container:
        sound = container.add_stream(_CODECS[path.suffix.lower()], rate=rate, layout=layout)
        if path.suffix == ".mp4":
            _add_pictures(container, len(samples) // RATE)
        frame = av.AudioFrame.from_ndarray(samples[None], "s16", "mono")
        frame.sample_rate, frame.pts = RATE, 0
        container.mux([*sound.encode(frame), *sound.encode(None)])
    return spans


def _add_pictures(container, count):
    pictures = container.add_stream("mpeg4", rate=1, width=32, height=32)
    for _ in range(count):
        container.mux(pictures.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))))
    container.mux(pictures.encode(None))

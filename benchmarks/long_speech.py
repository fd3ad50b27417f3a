"""Memory and pace over one recording of three hours, made by playing the short ones again and again."""

from itertools import cycle
from pathlib import Path

import av

from benchmarks.harness import Bench, feed
from feed_assets.services.speech.audio import RATE, read_samples

_LENGTH_S = 3 * 3600


def run(bench: Bench) -> None:
    folder = bench.folder("long-speech")
    _write_recording(sorted((bench.data / "speech" / "audio").iterdir()), folder / "long.flac")
    measured = feed(folder, "run", "long.flac")
    bench.report("three hours of speech: peak GB", measured.peak_gb, at_most=2)
    bench.report("three hours of speech: times real time", _LENGTH_S / measured.seconds)


def _write_recording(parts: list[Path], path: Path) -> None:
    written = 0
    with av.open(str(path), "w") as container:
        sound = container.add_stream("flac", rate=RATE, layout="mono")
        for samples in (block for part in cycle(parts) for block in read_samples(part)):
            frame = av.AudioFrame.from_ndarray(samples[None], "s16", "mono")
            frame.sample_rate, frame.pts = RATE, written
            container.mux(sound.encode(frame))
            written += len(samples)
            if written >= _LENGTH_S * RATE:
                break
        container.mux(sound.encode(None))

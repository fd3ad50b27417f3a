"""Reading any audio or video file as a stream of samples, through the FFmpeg libraries inside PyAV."""

import io
import wave
from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np

RATE = 16_000
_BLOCK_SAMPLES = RATE * 8


def read_blocks(path: Path) -> Iterator[np.ndarray]:
    resampler = av.AudioResampler(format="flt", layout="mono", rate=RATE, frame_size=_BLOCK_SAMPLES)
    with av.open(str(path)) as container:
        for frame in container.decode(audio=0):
            for block in resampler.resample(frame):
                yield block.to_ndarray()[0]
        for block in resampler.resample(None):
            yield block.to_ndarray()[0]

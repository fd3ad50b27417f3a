"""Sound as Whisper reads it: a log-mel spectrogram of 30 seconds."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from feed_assets.services.speech.audio import RATE, as_floats

FRAMES = 3000
HOP = 160
_FRAME_SAMPLES = 400
_TAPER = np.hanning(_FRAME_SAMPLES + 1)[:-1].astype(np.float32)
_QUIETEST = 1e-10
# Slaney's scale is linear up to 1 kHz, which is 15 mels, and logarithmic above.
_KNEE_HZ, _KNEE_MEL, _LOG_STEP = 1000, 15, np.log(6.4) / 27


def log_mel(samples: np.ndarray, bands: int) -> np.ndarray:
    """Bands by frames. What is short of 30 seconds is silence."""
    padded = np.pad(as_floats(samples), (0, FRAMES * HOP - len(samples)))
    padded = np.pad(padded, _FRAME_SAMPLES // 2, mode="reflect")
    spectrum = np.fft.rfft(sliding_window_view(padded, _FRAME_SAMPLES)[::HOP][:FRAMES] * _TAPER)
    power = spectrum.real**2 + spectrum.imag**2
    # einsum stays on this thread, where a matrix product would wake BLAS's own.
    levels = np.log10(np.maximum(np.einsum("bf,tf->bt", _filters(bands), power), _QUIETEST))
    return (np.maximum(levels, levels.max() - 8) + 4) / 4


@cache
def _filters(bands: int) -> np.ndarray:
    """Triangles of equal area, evenly spaced in mels."""
    mels = np.linspace(0, _KNEE_MEL + np.log(RATE / 2 / _KNEE_HZ) / _LOG_STEP, bands + 2)
    edges = np.where(mels < _KNEE_MEL, mels * _KNEE_HZ / _KNEE_MEL, _KNEE_HZ * np.exp(_LOG_STEP * (mels - _KNEE_MEL)))
    low, middle, high = edges[:-2, None], edges[1:-1, None], edges[2:, None]
    hertz = np.fft.rfftfreq(_FRAME_SAMPLES, 1 / RATE)
    triangles = np.maximum(0, np.minimum((hertz - low) / (middle - low), (high - hertz) / (high - middle)))
    return (triangles * 2 / (high - low)).astype(np.float32)

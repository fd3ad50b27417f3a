"""Reading audio and video files, through the FFmpeg libraries that come inside PyAV."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, groupby
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

RATE = 16_000
LONGEST_HOURS = 24
# Playlist formats are left out: they would have FFmpeg open whichever files and addresses they name.
_FORMATS = "aac,ac3,aiff,amr,asf,avi,caf,flac,flv,matroska,mov,mp3,mpeg,mpegts,ogg,w64,wav"
# These need not state a length, and FFmpeg then guesses one from the size of the file.
_BARE_STREAMS = ("aac", "ac3", "amr", "mp3")
# A WAV file that was written to a pipe states at least this size, whatever it holds.
_STREAMED_WAV_BYTES = 0x7F00_0000
_OGG_PAGE_START, _OGG_END_OF_STREAM = b"OggS\0", 0x04
_OGG_HEADER_BYTES, _LONGEST_OGG_PAGE_BYTES = 27, 65_307
_LONGEST_UNFILLED_GAP_S = 0.25
# Files that were joined, as around adverts, lose a packet at each joint. More than this is damage.
_LOST_S, _LOST_SHARE = 2.0, 0.01
# The second is FFmpeg's name for them where a file, such as a plain WAV, gives only their number.
_TWO_CHANNELS = ("stereo", "2 channels")
_INVERTED_RATIO = 3


class BrokenRecording(Exception):
    """The message completes a sentence about the recording."""


def stated_length_s(path: Path) -> float | None:
    with _opened(path) as container:
        return _stated_length_s(container)


def read_samples(path: Path) -> Iterator[np.ndarray]:
    """Mono 16-bit samples from the first second to the last, in blocks of any size."""
    with _opened(path) as container:
        if container.format.name == "wav":
            _check_wav_size(path)
        elif container.format.name == "ogg":
            _check_ogg_end(path)
        reader = _Reader(container)
        for (_, layout, _), frames in groupby(reader.frames(), lambda f: (f.format.name, f.layout.name, f.sample_rate)):
            yield from _resampled(frames, is_stereo=layout in _TWO_CHANNELS)
        reader.check_whole()


def as_floats(samples: np.ndarray) -> np.ndarray:
    return samples.astype(np.float32) / 2**15


@contextmanager
def _opened(path: Path) -> Iterator[InputContainer]:
    options = {"format_whitelist": _FORMATS, "protocol_whitelist": "file"}
    try:
        container = av.open(str(path.absolute()), container_options=options, metadata_errors="replace")
    except OSError as error:
        raise BrokenRecording(f"can't be read: {error.strerror}") from error
    except av.FFmpegError as error:
        raise BrokenRecording("is damaged, or is no audio or video") from error
    with container:
        _check_length(_stated_length_s(container) or 0)
        try:
            yield container
        except av.FFmpegError as error:
            raise BrokenRecording(f"is damaged: {error.strerror}") from error


class _Reader:
    """Decodes the sound track, and keeps count of what was missing from it."""

    def __init__(self, container: InputContainer) -> None:
        self._container = container
        self._origin_s = (container.start_time or 0) / av.time_base
        self._heard_s = self._lost_s = self._reached_s = 0.0

    def frames(self) -> Iterator[av.AudioFrame]:
        """Gaps are filled with silence, so that later words keep their times."""
        for frame in self._decoded():
            gap_s = (frame.time or 0) - self._origin_s - self._heard_s
            if gap_s > _LONGEST_UNFILLED_GAP_S:
                self._heard_s += gap_s
                _check_length(self._heard_s)
                yield from _silence(gap_s)
            self._heard_s += frame.samples / frame.sample_rate
            _check_length(self._heard_s)
            frame.pts = None
            yield frame

    def check_whole(self) -> None:
        stated_s, reached_s = _stated_length_s(self._container) or 0, max(self._reached_s, self._heard_s)
        tolerated_s = max(_LOST_S, _LOST_SHARE * reached_s)
        if self._lost_s > tolerated_s or (self._lost_s and not self._heard_s):
            raise BrokenRecording(f"is damaged: {self._lost_s:.0f} seconds of it can't be decoded")
        if stated_s - reached_s > tolerated_s and not self._is_length_guessed(stated_s):
            raise BrokenRecording(f"is cut short: it ends after {reached_s:.0f} of its {stated_s:.0f} seconds")

    def _decoded(self) -> Iterator[av.AudioFrame]:
        sound = self._container.streams.best("audio")
        if sound is None:
            self._reached_s = _stated_length_s(self._container) or 0
            return
        for packet in self._container.demux():
            length_s = float((packet.duration or 0) * (packet.time_base or 0))
            if packet.pts is not None and packet.time_base:
                self._reached_s = max(self._reached_s, float(packet.pts * packet.time_base) + length_s - self._origin_s)
            if packet.stream.index == sound.index:
                try:
                    yield from (frame for frame in packet.decode() if isinstance(frame, av.AudioFrame))
                except av.InvalidDataError:
                    self._lost_s += length_s

    def _is_length_guessed(self, stated_s: float) -> bool:
        """A guess accounts for no more bytes than the file has."""
        container = self._container
        stated_bytes = stated_s * sum(stream.bit_rate or 0 for stream in container.streams.audio) / 8
        return container.format.name in _BARE_STREAMS and stated_bytes <= (container.size or 0) * (1 + _LOST_SHARE)


def _stated_length_s(container: InputContainer) -> float | None:
    return container.duration / av.time_base if container.duration else None


def _check_wav_size(path: Path) -> None:
    """FFmpeg takes a WAV file to end wherever its bytes do."""
    with path.open("rb") as file:
        header = file.read(8)
    stated, size = int.from_bytes(header[4:], "little"), path.stat().st_size
    if header.startswith(b"RIFF") and size * (1 + _LOST_SHARE) < stated < _STREAMED_WAV_BYTES:
        raise BrokenRecording(f"is cut short: it has {size} of its {stated} bytes")


def _check_ogg_end(path: Path) -> None:
    """An Ogg file states no length, but its last page is marked as the last."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 2 * _LONGEST_OGG_PAGE_BYTES))
        _, start, rest = file.read().rpartition(_OGG_PAGE_START)
    if not start or not _is_whole_last_page(start + rest):
        raise BrokenRecording("is cut short: its Ogg stream has no end")


def _is_whole_last_page(page: bytes) -> bool:
    """The header ends with a count of segments. The size of each follows, and then the segments."""
    if len(page) < _OGG_HEADER_BYTES:
        return False
    flags, segment_count = page[len(_OGG_PAGE_START)], page[_OGG_HEADER_BYTES - 1]
    body_start = _OGG_HEADER_BYTES + segment_count
    return bool(flags & _OGG_END_OF_STREAM) and len(page) >= body_start + sum(page[_OGG_HEADER_BYTES:body_start])


def _check_length(length_s: float) -> None:
    if length_s > LONGEST_HOURS * 3600:
        raise BrokenRecording(f"is over the limit of {LONGEST_HOURS} hours")


def _silence(length_s: float) -> Iterator[av.AudioFrame]:
    count = round(length_s * RATE)
    for start in range(0, count, RATE):
        frame = av.AudioFrame.from_ndarray(np.zeros((1, min(RATE, count - start)), np.int16), "s16", "mono")
        frame.sample_rate = RATE
        yield frame


def _resampled(frames: Iterable[av.AudioFrame], is_stereo: bool) -> Iterator[np.ndarray]:
    """The frames must be alike, and a file may change its rate or channels on the way."""
    resampler = av.AudioResampler(
        format="s16p", layout="stereo" if is_stereo else "mono", rate=RATE, frame_size=4 * RATE
    )
    for frame in chain(frames, [None]):
        for block in resampler.resample(frame):
            channels = block.to_ndarray()
            yield _mixed(channels) if is_stereo else channels[0]


def _mixed(channels: np.ndarray) -> np.ndarray:
    """A miswired cable inverts one side, and the usual sum of the two would then be silence."""
    left, right = channels.astype(np.int32)
    total, difference = left + right, left - right
    is_inverted = np.abs(difference).sum() > _INVERTED_RATIO * np.abs(total).sum()
    return ((difference if is_inverted else total) // 2).astype(np.int16)

import wave

import av
import numpy as np
import pytest

from feed_assets.services.speech import audio
from feed_assets.services.speech.audio import RATE, BrokenRecording, read_samples
from feed_assets_tests.spoken import music, sentence, write_recording
from feed_assets_tests.stand_ins.models import ModelServer


def read(path):
    return np.concatenate(list(read_samples(path)))


def first_sound_s(samples):
    return np.flatnonzero(np.abs(samples) > 500)[0] / RATE


@pytest.mark.parametrize("name", ["a.mp3", "a.wav", "a.m4a", "a.mp4", "a.flac", "a.webm", "a.ogg", "concat: é.MP3"])
def test_each_format_keeps_its_times(tmp_path, name):
    write_recording(tmp_path / name, 5, "bees", 1, rate=48_000, layout="stereo")

    samples = read(tmp_path / name)

    assert len(samples) / RATE == pytest.approx(10, abs=0.2)
    assert first_sound_s(samples) == pytest.approx(5 + first_sound_s(sentence("bees")), abs=0.1)


@pytest.mark.parametrize(("left", "right", "share"), [(1, 1, 1), (1, -1, 1), (0, 1, 0.5)])
def test_speech_is_heard_however_two_channels_hold_it(tmp_path, left, right, share):
    spoken = sentence("bees") // 2
    with wave.open(str(tmp_path / "talk.wav"), "wb") as file:
        file.setparams((2, 2, RATE, 0, "NONE", ""))
        file.writeframes(np.stack([left * spoken, right * spoken], axis=1).tobytes())

    assert np.allclose(read(tmp_path / "talk.wav"), share * spoken, atol=1)


def test_files_that_were_joined_are_read_through(tmp_path):
    write_recording(tmp_path / "advert.mp3", music(4), rate=44_100, layout="stereo")
    write_recording(tmp_path / "talk.mp3", "bees", rate=22_050)
    (tmp_path / "both.mp3").write_bytes((tmp_path / "advert.mp3").read_bytes() + (tmp_path / "talk.mp3").read_bytes())

    assert len(read(tmp_path / "both.mp3")) / RATE == pytest.approx(8, abs=0.3)


def test_a_gap_in_the_sound_track_moves_no_later_word(tmp_path):
    with av.open(str(tmp_path / "call.mkv"), "w") as container:
        sound = container.add_stream("pcm_s16le", rate=RATE, layout="mono")
        for start_s in (0, 20):
            frame = av.AudioFrame.from_ndarray(sentence("bees")[None], "s16", "mono")
            frame.sample_rate, frame.pts = RATE, start_s * RATE
            container.mux(sound.encode(frame))

    assert first_sound_s(read(tmp_path / "call.mkv")[10 * RATE :]) == pytest.approx(10, abs=0.3)


@pytest.mark.parametrize("suffix", [".mp3", ".m4a", ".flac", ".webm", ".wav", ".ogg"])
def test_half_a_file_is_not_taken_for_the_whole(tmp_path, suffix):
    path = tmp_path / f"talk{suffix}"
    write_recording(path, music(20))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])

    with pytest.raises(BrokenRecording, match=r"cut short|damaged"):
        read(path)


def test_an_ogg_file_is_whole_only_with_all_of_its_last_page(tmp_path):
    path = tmp_path / "talk.ogg"
    write_recording(path, music(5))
    content = path.read_bytes()
    last_page = content.rindex(b"OggS")

    for size in (last_page, last_page + 10, last_page + 27, len(content) - 1):
        path.write_bytes(content[:size])
        with pytest.raises(BrokenRecording, match="cut short"):
            read(path)

    path.write_bytes(content + b"TAG" + bytes(125))
    assert len(read(path)) / RATE == pytest.approx(5, abs=0.2)


@pytest.mark.parametrize("content", [b"", b"<html>Sign in</html>", bytes(range(256)) * 100])
def test_what_is_no_audio_is_refused(tmp_path, content):
    (tmp_path / "talk.mp3").write_bytes(content)

    with pytest.raises(BrokenRecording, match="damaged"):
        read(tmp_path / "talk.mp3")


def test_a_playlist_opens_nothing_that_it_names(tmp_path):
    write_recording(tmp_path / "private.wav", "bees")
    with ModelServer() as server:
        segment = f"#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n{server.url}/a.mp3\n#EXT-X-ENDLIST\n"
        for name, playlist in {"a.m3u8": segment, "audio": "ffconcat version 1.0\nfile private.wav\n"}.items():
            (tmp_path / name).write_text(playlist)
            with pytest.raises(BrokenRecording):
                read(tmp_path / name)
        assert not server.requests


def test_a_recording_past_the_limit_is_refused_at_once(tmp_path, monkeypatch):
    write_recording(tmp_path / "long.wav", 10)
    monkeypatch.setattr(audio, "LONGEST_HOURS", 5 / 3600)

    with pytest.raises(BrokenRecording, match="over the limit"):
        next(read_samples(tmp_path / "long.wav"))

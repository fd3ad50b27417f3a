import pytest

from feed_assets_tests.faults.matrix import RequestKind, cases
from feed_assets_tests.samples import BREAD_TITLES
from feed_assets_tests.spoken import write_recording
from feed_assets_tests.stand_ins.transcription import is_audio_download, serve_audio

SPEECH = ("speech_tracks", "transcripts", "lancedb_index")


@pytest.mark.parametrize("case", cases(RequestKind("transcription", lambda request: True, SPEECH)), ids=str)
def test_transcribing_on_a_server(matrix, tmp_path, embeddings, transcription, case):
    write_recording(tmp_path / "talks" / "talk.wav", "bees", 10, "train")

    matrix.check(case, transcription, "run", "talks")


@pytest.mark.parametrize("case", cases(RequestKind("audio", is_audio_download, SPEECH)), ids=str)
def test_downloading_from_youtube(matrix, feed, tmp_path, embeddings, transcription, youtube, case):
    video = youtube.add("Crumb", BREAD_TITLES[:3]).videos[0]
    video.captions = {}
    write_recording(tmp_path / "sound.webm", "bread")
    serve_audio(youtube, {video.id: (tmp_path / "sound.webm").read_bytes()})
    feed.configure(transcripts={"providers": ["yt-dlp", "speech"]})
    matrix.billing.append(transcription)

    matrix.check(case, youtube, "run", "@crumb", "--expect", "home bread baking")

import json
import os
import re
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from feed_assets import Warehouse
from feed_assets.cli.main import main
from feed_assets.engine.workspace import Workspace
from feed_assets.operations.updater import DirectExecutor
from feed_assets_tests.samples import write_archive
from feed_assets_tests.stand_ins.apify import Apify
from feed_assets_tests.stand_ins.models import ModelServer
from feed_assets_tests.stand_ins.podcasts import PodcastHost
from feed_assets_tests.stand_ins.transcription import USD_PER_MINUTE, TranscriptionServer
from feed_assets_tests.stand_ins.youtube import YouTube

PLUGINS = Path(__file__).parent / "stand_ins" / "plugins"
# yt-dlp loads the plug-in that keeps it on loopback, here and in child processes.
sys.path.append(str(PLUGINS))
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(PLUGINS), os.environ.get("PYTHONPATH")]))

# A shell starts background jobs with Ctrl-C ignored, as `nohup` does a closed terminal. Children would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
if signal.getsignal(signal.SIGHUP) is signal.SIG_IGN:
    signal.signal(signal.SIGHUP, lambda *_: None)

_QUICK = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
hypothesis_settings.register_profile("quick", max_examples=100, derandomize=True, **_QUICK)
hypothesis_settings.register_profile("fuzz", max_examples=10_000, **_QUICK)
hypothesis_settings.load_profile("quick")


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Feed:
    """The `feed` command, in an empty folder."""

    def __init__(self, folder, capsys, monkeypatch):
        self.folder, self.root = folder, folder / "warehouse"
        self._capsys, self._monkeypatch = capsys, monkeypatch
        self._settings = {}

    def __call__(self, *arguments, status=0):
        self._monkeypatch.setattr(sys, "argv", ["feed", *map(str, arguments)])
        self._capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main()
        result = Result(ended.value.code, *self._capsys.readouterr())
        assert status in (None, result.status), f"{result.out}\n{result.err}"
        return result

    def start(self, *arguments, **options):
        """In a process of its own."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen([sys.executable, "-m", "feed_assets", *map(str, arguments)], **pipes | options)

    def configure(self, **sections):
        for name, values in sections.items():
            self._settings[name] = self._settings.get(name, {}) | values
        (self.folder / "feed.yaml").write_text(yaml.safe_dump(self._settings))

    def rows(self, sql):
        with Workspace(self.root).store.published() as db:
            return db.connection.execute(sql).fetchall()

    def column(self, sql):
        return [row[0] for row in self.rows(sql)]

    def value(self, sql):
        ((value,),) = self.rows(sql)
        return value

    def status(self, stage, channel_id=None):
        channel = f"and channel_id = '{channel_id}'" if channel_id else ""
        (row,) = self.rows(f"select status, reason from completeness where stage = '{stage}' {channel}")
        return row

    def search(self, query, **options):
        return Warehouse(self.root).search(query, **options)


@pytest.fixture(autouse=True)
def own_environment(tmp_path, monkeypatch):
    """No key, proxy or setting of whoever runs the tests reaches them, and none leaks between them."""
    before = dict(os.environ)
    for name in before:
        if re.match(r"FEED_|DAGSTER_|OPENAI_|APIFY_|YOUTUBE_|PERPLEXITY_|PINECONE_|GEMINI_|SUBMIT_", name):
            del os.environ[name]
    os.environ["NO_PROXY"] = "127.0.0.1"
    monkeypatch.chdir(tmp_path)
    yield
    os.environ.clear()
    os.environ.update(before)


@pytest.fixture
def feed(tmp_path, capsys, monkeypatch):
    return Feed(tmp_path, capsys, monkeypatch)


@pytest.fixture
def without_dagster(monkeypatch):
    """Commands in this process run their stages directly, which is quicker."""
    monkeypatch.setattr("feed_assets.cli.updating.DagsterExecutor", lambda workspace, cleanup: DirectExecutor())
    monkeypatch.setattr("feed_assets.cli.updating.abandoned_launches", lambda workspace: [])


@pytest.fixture
def without_waits(monkeypatch):
    """Nothing in this process backs off for long before it tries again."""
    sleep = time.sleep
    monkeypatch.setattr(time, "sleep", lambda seconds: sleep(min(seconds, 0.02)))


@pytest.fixture
def archive(tmp_path):
    return write_archive(tmp_path / "archive")


@pytest.fixture
def youtube(feed):
    with YouTube() as server:
        os.environ["YOUTUBE_STAND_IN"] = server.url
        feed.configure(youtube={"requests_per_second": 0, "data_api_url": f"{server.url}/youtube/v3"})
        yield server


@pytest.fixture
def apify(feed, youtube):
    with Apify(youtube) as server:
        os.environ["APIFY_TOKEN"] = "apify-test-token"
        feed.configure(apify={"api_url": server.url, "settle_after_s": 0}, transcripts={"providers": ["apify"]})
        yield server


@pytest.fixture
def host(feed):
    with PodcastHost() as server:
        feed.configure(feeds={"apple_lookup_url": f"{server.url}/lookup"})
        yield server


@pytest.fixture
def models():
    with ModelServer() as server:
        yield server


@pytest.fixture
def paid_model(feed, models):
    prices = {"usd_per_million_input": 1, "usd_per_million_output": 2}
    feed.configure(models={"base_url": models.base_url, "model": "stand-in", **prices})
    return models


@pytest.fixture
def transcription(feed):
    with TranscriptionServer() as server:
        feed.configure(speech={"base_url": server.base_url, "model": "stand-in", "usd_per_minute": USD_PER_MINUTE})
        yield server


@pytest.fixture
def embeddings(feed, models):
    feed.configure(embedding={"base_url": models.base_url, "model": "stand-in"})
    return models

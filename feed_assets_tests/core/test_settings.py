import json
import os
import re
import tempfile
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from feed_assets.core.errors import FeedError
from feed_assets.core.secrets import redact
from feed_assets.core.settings import Settings, load_settings
from feed_assets.core.settings.prices import known_price
from feed_assets.engine.workspace import Workspace
from feed_assets.operations.scope import read_scope

EXAMPLE = Path(__file__).parents[2] / "examples" / "jove"
KEYS = st.sampled_from("batches channels name ref mode expect top_n priority since tabs voice".split())
VALUES = (
    st.none() | st.integers() | st.text(max_size=5) | st.sampled_from(["@crumb", "channel", "high", "2026-01-01", "~x"])
)
DOCUMENTS = st.recursive(
    VALUES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner), max_leaves=12
)


def test_the_template_holds_every_default(feed):
    feed("init")
    path = feed.folder / "feed.yaml"
    assert load_settings(path, {}) == Settings()
    path.write_text(re.sub(r"(?m)^  # (\w+: )", r"  \1", path.read_text()))
    assert load_settings(path, {}) == Settings()
    feed("init", status=2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("budget: {mnth_usd: 1}", "budget: unknown setting 'mnth_usd'; did you mean 'month_usd'?"),
        ("budget: {month_usd: -1}", "budget.month_usd: Input should be greater"),
        ("budget: {month_usd: 1, month_usd: 100}", "month_usd is given twice"),
        ("models: {model: unheard-of}", "price of unheard-of"),
        ("models: {base_url: 'https://me:secret@example.org'}", "must hold no password"),
        ("budget: [", "not valid YAML"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(feed, archive, text, message):
    (feed.folder / "feed.yaml").write_text(text)
    assert message in feed("run", archive, status=2).err
    assert not feed.root.exists()


def test_a_key_or_price_never_carries_over_to_another_server():
    judge = {"model": "gemini-3.8-flash", "base_url": "https://generativelanguage.googleapis.com/v1beta/openai/"}
    models = {"model": "x", "api_key_env": "MINE", "usd_per_million_input": 0, "usd_per_million_output": 0}
    chosen = Settings(models=models | {"stages": {"judge": judge}}).models.of("judge")
    listed = tuple(usd / 1e6 for usd in known_price(chosen.model, chosen.urls[0]))
    assert (chosen.api_key_env, chosen.price(chosen.urls[0])) == (None, listed)


def test_env_files_as_windows_saves_them_and_redaction(tmp_path):
    (tmp_path / ".env").write_bytes('APIFY_TOKEN="a-long-secret"\r\n'.encode("utf-16"))
    Workspace.locate()
    assert os.environ["APIFY_TOKEN"] == "a-long-secret"
    assert redact("a-long-secret http://u:p@h/?key=abc&x=1") == "[redacted] http://[redacted]@h/?key=[redacted]&x=1"


def test_redaction_leaves_the_name_of_a_private_feed_usable():
    message = "https://example.org/rss?token=[hidden-3fa1c2d9]: complete"
    assert redact(message) == message


def test_the_example_is_complete():
    settings, scope = load_settings(EXAMPLE / "feed.yaml", {}), read_scope(EXAMPLE / "scope.yaml")
    sources = [source for _, batch in scope.batches for source in batch]
    assert (settings.transcripts.providers, settings.vault.hub) == (["apify"], "JoVE")
    assert {source.policy.voice for source in sources} <= {voice.name for voice in settings.lens.voices}
    assert all(source.expect for source in sources)


def test_scopes_in_any_shape_mean_the_same(tmp_path):
    entries = [
        {"Ref": "@low", "priority": "low", "remarks": "dull"},
        {"ref": "high", "mode": "Channel", "priority": 1, "top-n": "3"},
    ]
    for shape in (entries, [entries], {"channels": entries}, {"batches": [entries]}, {"batches": {"one": entries}}):
        (path := tmp_path / "scope.yaml").write_text(yaml.safe_dump(shape))
        ((_, sources),) = read_scope(path).batches
        assert [(source.ref, source.policy.top_n) for source in sources] == [("@high", 3), ("@low", None)]


@given(DOCUMENTS)
def test_any_scope_is_read_or_clearly_refused(document):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "scope.json")).write_text(json.dumps(document))
        try:
            assert any(sources for _, sources in read_scope(path).batches)
        except FeedError as error:
            assert "scope.json" in str(error)

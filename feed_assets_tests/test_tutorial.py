"""Types the tutorial's commands into a shell, and finds the output that it shows.

TUTORIAL_BIN names the folder with the `feed` to use, such as one that was installed from a wheel.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from feed_assets_tests.stand_ins.youtube import YouTube

PAGE = Path(__file__).parents[1] / "docs" / "tutorial.md"
BIN = os.environ.get("TUTORIAL_BIN") or str(Path(sys.executable).parent)

VIDEOS = {
    "Baking rye bread at home": [
        "Rye has very little gluten, so the dough can't hold much gas.",
        "That is why a pure rye loaf comes out so dense.",
        "For a lighter loaf, swap a third of the rye for strong wheat flour.",
    ],
    "Keeping a sourdough starter": [
        "Feed your starter equal weights of flour and water every day.",
        "It is ready for baking when it doubles within six hours.",
    ],
}
EPISODE = """WEBVTT

00:12:04.000 --> 00:12:08.000
<v Ines Varga>Why does rye make such a heavy loaf?

00:12:08.000 --> 00:12:19.000
<v Tomas Okafor>Its enzymes break the starch down in the oven. A sour dough slows them, and the crumb stays open.
"""
STATEMENTS = {
    "Replacing a third of the rye with strong wheat flour makes the loaf lighter.": (
        "swap a third of the rye for strong wheat flour"
    ),
    "Tomas Okafor says that a sour dough keeps the crumb open.": "A sour dough slows them, and the crumb stays open",
}


def cite(data):
    def support(quote):
        return [
            {"passage": passage["number"], "quote": quote} for passage in data["passages"] if quote in passage["text"]
        ]

    return {"statements": [{"text": text, "support": support(quote)} for text, quote in STATEMENTS.items()]}


@pytest.fixture
def addresses(host, models):
    """The stand-ins' addresses, by those that the page gives."""
    with YouTube() as youtube:
        os.environ["YOUTUBE_STAND_IN"] = youtube.url
        for video in youtube.add("Crumb", VIDEOS).videos:
            video.captions = {"en": VIDEOS[video.title]}
        host.add("Mill Talk").publish(
            "Rye and its troubles", duration_s=740, transcripts={"vtt": ("text/vtt", EPISODE)}
        )
        models.replies["CitedAnswer"] = cite
        Path("feed.yaml").unlink()  # The fixtures' settings. A newcomer has none.
        yield {"https://podcast.example": host.url, "http://127.0.0.1:11434": models.url}


def replaced(text, replacements):
    for old, new in replacements:
        text = text.replace(old, new)
    return text


def as_pattern(shown):
    """Spacing is free, and `...` is anything."""
    return ".*".join(r"\s+".join(map(re.escape, part.split())) for part in shown.split("..."))


def test_the_tutorial_runs_as_written(addresses):
    environment = os.environ | {"PATH": BIN + os.pathsep + os.environ["PATH"]}
    as_on_the_page = [(stand_in, shown) for shown, stand_in in addresses.items()]
    commands = []
    for language, block in re.findall(r"```(\w+)\n(.*?)```", PAGE.read_text(), re.DOTALL):
        if language == "yaml":
            Path("feed.yaml").write_text(replaced(block, addresses.items()))
            continue
        for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            typed = replaced(command, addresses.items())
            ended = subprocess.run(typed, shell=True, env=environment, capture_output=True, text=True)
            printed = replaced(ended.stdout, as_on_the_page)

            assert ended.returncode == 0, ended.stderr
            assert re.fullmatch(as_pattern(shown), printed.strip(), re.DOTALL), f"$ {command}\n{printed}"
            commands.append(command.split()[1])

    assert commands == ["preflight", "run", "run", "status", "search", "ask", "sql"]

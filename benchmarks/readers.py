"""Whether each reader's time grows in step with its input, on ordinary files and on awkward ones."""

import gc
import json
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import PurePath

from benchmarks.harness import Bench
from feed_assets.core.errors import FeedError
from feed_assets.sources.captions.recognition import recognize

MOST_GROWTH = 15
CHARACTERS = 30_000
# Times below this are mostly noise.
FLOOR_S = 0.002


def clock(second: int) -> str:
    return f"{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}"


def each(template: str, before: str = "", after: str = "") -> Callable[[int], str]:
    def write(length: int) -> str:
        turns = range(length // 100)
        said = (template.format(n=n, at=clock(n), end=clock(n + 1), who=("Ada", "Ben")[n % 2]) for n in turns)
        return before + "".join(said) + after

    return write


def run_of(piece: str, before: str = "", after: str = "") -> Callable[[int], str]:
    return lambda length: before + piece * (length // len(piece)) + after


def whisper(length: int) -> str:
    return json.dumps({"segments": [{"start": n, "end": n + 1, "text": f"line {n}"} for n in range(length // 50)]})


CUE = "WEBVTT\n\n00:01.000 --> 00:02.000\n"
ASS = "[Script Info]\nScriptType: v4.00+\n[V4+ Styles]\n[Events]\n"
TTML = '<tt xmlns="http://www.w3.org/ns/ttml"><body><div>', "</div></body></tt>"
ORDINARY = {
    "vtt": each("{at}.000 --> {end}.000\n<v {who}>line {n} of the talk\n\n", "WEBVTT\n\n"),
    "srt": each("{n}\n{at},000 --> {end},000\n{who}: line {n} of the talk\n\n"),
    "sbv": each("{at}.000,{end}.000\nline {n} of the talk\n\n"),
    "srv3": each('<p t="{n}000" d="900">line {n} of the talk</p>', "<timedtext>", "</timedtext>"),
    "ttml": each('<p begin="{at}" end="{end}">line {n} of the talk</p>', *TTML),
    "ass": each("Dialogue: 0,{at}.00,{end}.00,Default,{who},0,0,0,,line {n}\n", ASS),
    "json3": each('{{"tStartMs": {n}e3, "segs": [{{"utf8": "line {n}"}}]}},', '{"events": [', "{}]}"),
    "json": whisper,
    "tsv": each("{n}000\t{n}900\tline {n} of the talk\n", "start\tend\ttext\n"),
    "txt": each("{at}\nline {n} of the talk\n"),
    "md": each("**{who}** ({at}):\nline {n} of the talk\n\n", "---\ntitle: Talk\n---\n"),
    "html": each("<cite>{who}:</cite><time>{at}</time><p>line {n} of the talk</p>"),
}
# What each format needs around a stretch of text.
AROUND = {
    "vtt": (CUE, ""),
    "srt": ("", ""),
    "srv3": ('<timedtext><p t="1"><![CDATA[', "]]></p></timedtext>"),
    "ttml": (TTML[0] + '<p begin="1s" end="2s"><![CDATA[', "]]></p>" + TTML[1]),
    "ass": (ASS + "Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,", ""),
    "json": ('[{"start": 1, "text": "', '"}]'),
    "tsv": ("start\tend\ttext\n1\t2\t", ""),
    "txt": ("", ""),
    "md": ("# ", "x"),
    "html": ("<p>", ""),
}
AWKWARD = [
    "A",
    "A ",
    "word ",
    " ",
    "\n",
    " \n",
    "1",
    "1:",
    "0:01 ",
    "0:01\n",
    "[0:01]",
    "[",
    "(",
    "<",
    "<v ",
    "<b>",
    "<!--",
    "{",
    "{\\",
    "*",
    "- ",
    "> ",
    "#\n",
    "A: ",
    "A:\n",
    "&",
    "![",
    "[a](",
    "-->",
    "---\n",
    "%%\n",
    "\n\nNOTE",
    "\nWEBVTT",
    "字",
]


def seconds(suffix: str, text: str) -> float:
    """The least CPU time of three tries, with the collector's pauses left out."""
    times = []
    gc.disable()
    for _ in range(3):
        started = time.process_time()
        with suppress(FeedError):
            recognize(PurePath(f"talk.{suffix}"), text)
        times.append(time.process_time() - started)
    gc.enable()
    return min(times)


def growth(suffix: str, write: Callable[[int], str], length: int) -> float:
    small = max(FLOOR_S, seconds(suffix, write(length)))
    return seconds(suffix, write(10 * length)) / small


def run(bench: Bench) -> None:
    for suffix, write in ORDINARY.items():
        bench.report(
            f"readers: {suffix}, time at 10 times the size", growth(suffix, write, 3 * CHARACTERS), at_most=MOST_GROWTH
        )
    for suffix, around in AROUND.items():
        worst, piece = max((growth(suffix, run_of(piece, *around), CHARACTERS // 3), piece) for piece in AWKWARD)
        bench.report(
            f"readers: {suffix}, the worst of {len(AWKWARD)} long runs, which is {piece!r}", worst, at_most=MOST_GROWTH
        )

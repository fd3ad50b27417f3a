"""Made-up inputs."""

import json
from pathlib import Path

BAKING = "UCbaking________________"
CYCLING = "UCcycling_______________"
BREAD_TITLES = [
    "How to feed a sourdough starter",
    "Shaping a baguette at home",
    "Why your bread loaf is dense",
    "Baking rye bread in a Dutch oven",
    "Kneading dough by hand",
    "Easy focaccia recipe",
]
PAN_TITLES = [
    "Non-stick frying pan unboxing",
    "Our new saucepan set, 30% off",
    "Cast iron skillet sale",
    "Best kitchen knives in our shop",
]


def clock(seconds, separator="."):
    minutes, rest = divmod(seconds, 60)
    return f"{int(minutes // 60):02}:{int(minutes % 60):02}:{rest:06.3f}".replace(".", separator)


def vtt(lines, seconds_each=5):
    cues = (f"{clock(n * seconds_each)} --> {clock((n + 1) * seconds_each)}\n{line}\n" for n, line in enumerate(lines))
    return "WEBVTT\n\n" + "\n".join(cues)


def rolling_vtt(lines):
    """As YouTube's automatic captions are written: every line three times, and each word with a time."""
    text, previous = "WEBVTT\nKind: captions\nLanguage: en\n", " "
    for number, line in enumerate(lines):
        start, (first, *rest) = number * 3, line.split()
        timed = first + "".join(f"<{clock(start + 0.1)}><c> {word}</c>" for word in rest)
        text += f"\n{clock(start)} --> {clock(start + 2.99)} align:start position:0%\n{previous}\n{timed}\n"
        text += f"\n{clock(start + 2.99)} --> {clock(start + 3)} align:start position:0%\n{line}\n \n"
        previous = line
    return text


def write_video(folder, video_id, title, lines, channel_id=BAKING, seconds_each=5, **info):
    """A video as yt-dlp archives it."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    name = channel_id[2:].strip("_").title()
    about = {"id": video_id, "title": title, "channel_id": channel_id, "channel": name, "upload_date": "20260301"}
    (folder / f"{video_id}.info.json").write_text(json.dumps(about | info))
    (folder / f"{video_id}.en.vtt").write_text(vtt(lines, seconds_each))


def write_archive(folder):
    """Two channels, three videos, with a minute between cues."""
    starter = [
        "Welcome back. Today we feed a sourdough starter with rye flour.",
        "Maria O'Neill at Harbour Mill told me that wild yeast likes a warm kitchen.",
        "When the jar has doubled, the starter is ready to raise a loaf.",
    ]
    oven = ["A hot oven and steam give bread its crust.", "In Paris, Maria O'Neill bakes baguettes on a stone."]
    chain = ["A worn bicycle chain skips on the cassette.", "Measure the chain, then replace it with a quick link."]
    write_video(folder / "baking", "-starter001", "Feeding a starter", starter, seconds_each=60, view_count=10)
    write_video(folder / "baking", "_oven000002", "Oven spring", oven, seconds_each=60, upload_date="20260501")
    write_video(folder / "cycling", "chain000003", "Fixing a chain", chain, CYCLING, 60, description="Workshop basics")
    return folder


def short_row(video_id, channel_id=CYCLING, **changes):
    """A row of the Shorts actor."""
    profile = {"channelName": "Spokes", "channelDescription": "I bake sourdough and keep a starter. me@example.org"}
    row = {
        "videoId": video_id,
        "channelId": channel_id,
        "url": f"https://www.youtube.com/shorts/{video_id}",
        "title": f"Bicycle repair {video_id}",
        "description": "Truing a wheel",
        "subtitles": True,
        "captionLanguages": ["en"],
        "scrapedAt": "2026-05-01T10:00:00Z",
        "sourceType": "channel",
        "source": "@spokes",
        "aboutChannelInfo": profile,
    }
    return row | profile | changes

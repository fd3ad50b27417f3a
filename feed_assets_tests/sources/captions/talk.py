"""One short talk, which each test writes down as some tool would."""

from feed_assets.sources.captions.formats import read_captions

ADA, BEN = "Ada Okafor", "Ben Ruiz"
TALK = [
    (3, ADA, "The hive wakes up when the willow flowers."),
    (8, BEN, "How do you find the queen among them all?"),
    (67, ADA, "Look for eggs standing upright in the cells."),
    (3725, BEN, "Then close the lid before the brood gets cold."),
]
TIMED = [(start, text) for start, _, text in TALK]
UNTIMED = [(None, text) for _, _, text in TALK]
SPEAKERS = [name for _, name, _ in TALK]


def stamp(seconds, point="."):
    whole, ms = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{point}{ms:03}"


def written(template, between="\n"):
    """The talk, with each turn put into the template."""
    return between.join(
        template.format(
            number=number,
            name=name,
            text=text,
            s=start,
            ms=start * 1000,
            hms=stamp(start)[:8],
            clock=stamp(start)[:8].removeprefix("00:").removeprefix("0"),
            start=stamp(start),
            end=stamp(start + 4),
        )
        for number, (start, name, text) in enumerate(TALK, 1)
    )


def cues(*shown):
    """WebVTT from (start, end, text)."""
    return "WEBVTT\n\n" + "".join(f"{stamp(start)} --> {stamp(end)}\n{text}\n\n" for start, end, text in shown)


def in_a_row(*texts):
    return cues(*((3 * number, 3 * number + 3, text) for number, text in enumerate(texts)))


def said(format_name, content):
    return [(segment.start_s, segment.text) for segment in read_captions(format_name, content).segments]


def speakers(format_name, content):
    return [segment.speaker for segment in read_captions(format_name, content).segments]

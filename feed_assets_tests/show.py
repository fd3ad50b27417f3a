"""A made-up interview show, with speakers, chapters and sponsor reads."""

import json

from feed_assets_tests.samples import BAKING, clock

HOST, GUEST = "Ines Varga", "Tomas Okafor"
ANNOUNCED = [
    "This episode is brought to you by Proofbox.",
    "Dough that rises on a cold counter is a gamble, and nobody has time to gamble before work.",
    "Proofbox holds your dough at the right warmth all night.",
    "Get 20% off at proofbox.com/crumb. That's proofbox.com/crumb.",
]
UNANNOUNCED = [
    "Picture a morning on which every knife in your kitchen is sharp again.",
    "Edgewell sends a padded envelope, and you post your blunt knives in it.",
    "The grinders at Edgewell have worked for restaurants for thirty years, and they are quick.",
    "A week later Edgewell sends them back, sharper than when they were new.",
    "Visit edgewell.com/crumb to book a slot.",
]
QUESTION = (
    "Many listeners wrote in after the last show, and most of them have been struggling through the winter with "
    "bread that comes out flat and heavy however carefully they follow the book, so I promised to put it to a "
    "miller who has seen every kind of flour there is. Why does rye make such a dense loaf?"
)
REPLY = "It has little gluten, so nothing holds the gas. We mill it at Harbour Mill every Tuesday."
EPISODES = {
    "rye00000001": (
        "Rye and its troubles",
        "20260110",
        [(HOST, "Welcome to the show."), *((HOST, line) for line in ANNOUNCED), (HOST, QUESTION), (GUEST, REPLY)],
    ),
    "oven0000002": (
        "Steam in the oven",
        "20260320",
        [
            (GUEST, "Steam keeps the crust soft while the loaf springs. They sell a stone for that at Harbour Mill."),
            *((HOST, line) for line in UNANNOUNCED),
            (GUEST, "A cast iron pot traps the steam just as well, and <b>costs</b> less."),
        ],
    ),
    "salt0000003": (
        "Salt <script>alert(1)</script>",
        "20260322",
        [
            (HOST, "Salt slows the yeast and tightens the dough, as they teach at Harbour Mill."),
            *((HOST, line) for line in UNANNOUNCED),
            (GUEST, "Two parts in a hundred is the usual amount of salt."),
        ],
    ),
}


def write_episode(folder, video_id, title, day, turns, channel_id=BAKING, channel="Crumb Talk", **info):
    """Ten seconds a turn."""
    folder.mkdir(parents=True, exist_ok=True)
    about = {"id": video_id, "title": title, "channel_id": channel_id, "channel": channel, "upload_date": day}
    (folder / f"{video_id}.info.json").write_text(json.dumps(about | info))
    cues = (
        f"{clock(10 * n)} --> {clock(10 * n + 10)}\n<v {speaker}>{text.replace('<', '&lt;')}\n"
        for n, (speaker, text) in enumerate(turns)
    )
    (folder / f"{video_id}.en.vtt").write_text("WEBVTT\n\n" + "\n".join(cues))


def write_show(folder):
    chapters = [{"start_time": 0, "title": "Opening"}, {"start_time": 50, "title": "Dense loaves"}]
    for video_id, episode in EPISODES.items():
        write_episode(folder, video_id, *episode, chapters=chapters if video_id.startswith("rye") else None)
    return folder

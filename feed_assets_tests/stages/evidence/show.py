"""A small podcast and a model's replies about it. Version 1 made formats/version-1-claims.tar.xz from these."""

from feed_assets_tests.samples import write_video

EPISODES = {
    "episode0001": [
        "INES: Welcome back, and how did last year go?",
        "TOMAS: We uh sold 13 000 heat pumps, and we we made 10 million dollars.",
        "TOMAS: The GIA satellite maps our roofs, and prices fell by 8% in Norway.",
    ],
    "episode0002": ["INES: The Energy Institute counted 40 new sites this spring."],
    "episode0003": ["INES: The model declines to read this one."],
}
TIDIED = "The firm sold 13,000 heat pumps."
INFLATED = "The firm made $10 billion."
FLIPPED = "Prices rose by 8% in Norway."
COUNTED = "The Energy Institute counted 40 new sites."
_QUOTES = {
    TIDIED: ("13 000", "We sold 13,000 heat pumps"),
    INFLATED: ("13 000", "made 10 million dollars"),
    FLIPPED: ("13 000", "prices fell by 8% in Norway"),
    COUNTED: ("40 new", "The Energy Institute counted 40 new sites"),
}
VOICE = {"name": "installer", "description": "fitting heat pumps"}


def write_show(folder):
    for number, (video_id, lines) in enumerate(EPISODES.items(), 1):
        write_video(folder, video_id, f"Episode {number}", lines, upload_date=f"2026030{number}")
    return folder


def find_claims(data):
    claim = {"kind": "quantity", "source": "the speaker", "confidence": 0.9, "topics": []}
    said = [(text, quote) for text, (sign, quote) in _QUOTES.items() if sign in data["transcript"]]
    return {"claims": [claim | {"claim": text, "quote": quote} for text, quote in said]}


def find_names(data):
    said = [("Gaia", "GIA satellite"), ("Norway", "Norway"), ("Kepler Satellite", "satellite"), ("Acme", "Acme")]
    return {"names": [{"name": name, "said_as": words, "kind": "product"} for name, words in said]}


def hear_voices(data):
    return {"voices": [{"name": voice["name"], "strength": 0.8} for voice in data["voices"]], "fidelity": 0.5}


def rule(data):
    rulings = [{"statement": s["number"], "is_supported": s["text"] != FLIPPED} for s in data["statements"]]
    return {"rulings": rulings}


REPLIES = {"ClaimsFound": find_claims, "NamesFound": find_names, "VoicesHeard": hear_voices, "Rulings": rule}
SETTINGS = {"lens": {"voices": [VOICE]}, "claims": {"channels": [{"channel": "Baking", "focus": "energy"}]}}

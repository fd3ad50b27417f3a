"""A made-up show, and a model's replies about it, that give every stage something to do."""

import re

FACTS = [f"The Energy Institute counted {number} new heat pumps sites." for number in range(10, 16)]
TITLES = ["Heat pumps in winter", "Installing a heat pump", "What a heat pump costs"]
EXPECT = "heat pumps and home heating"
VOICE = {"name": "installer", "description": "heat pumps and energy"}
PAGE = "---\ntitle: Heat Pumps\n---\n\n# Heat Pumps\n\nAn introduction.\n\n## Uses\n\nSeveral.\n"


def _claims(data):
    about = {"kind": "quantity", "source": "Energy Institute", "confidence": 0.9, "topics": ["Heat Pumps"]}
    quotes = re.findall(r"The Energy Institute counted [^.]+\.", data["transcript"])
    return {"claims": [about | {"claim": quote, "quote": quote} for quote in quotes]}


def _draft(data):
    content = " ".join(claim["claim"] for claim in data["claims"])
    return {"mode": "insert_after", "anchor": "Several.", "content": content}


def _comparison(data):
    prefers_b = len(data["version_b"]) > len(data["version_a"])
    marks = {"factual_grounding": 4, "relevance": 4, "coherence": 4}
    return marks | {"better_version": "B" if prefers_b else "A", "improvement": 1 if prefers_b else -1}


REPLIES = {
    "IdentityOpinion": lambda data: {"fit": "matches", "reason": "It is about heat pumps."},
    "VoicesHeard": lambda data: {"voices": [{"name": "installer", "strength": 0.9}], "fidelity": 0.5},
    "NamesFound": lambda data: {"names": [{"name": "Energy Institute", "said_as": "", "kind": "organization"}]},
    "ClaimsFound": _claims,
    "Verdict": lambda data: {"verdict": "supported", "reason": "See the report.", "results": [1]},
    "Edit": _draft,
    "Comparison": _comparison,
}

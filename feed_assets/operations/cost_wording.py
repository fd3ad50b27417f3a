"""A preview's cost as a sentence, for the terminal and the UI."""

from collections.abc import Sequence

from feed_assets.core.values import Row


def cost_in_words(verdicts: Sequence[Row]) -> str:
    expected, most = (sum(verdict[name] for verdict in verdicts) for name in ("expected_usd", "forecast_usd"))
    sentence = f"about ${expected:.4f}, at most ${most:.4f}"
    if any(verdict["without_ceiling"] for verdict in verdicts):
        sentence = f"about ${expected:.4f}, with no ceiling but your caps, as some videos state no length"
    if any(verdict["short_listing"] for verdict in verdicts):
        return f"{sentence}, for only the videos that could be listed; the whole may cost more"
    return sentence

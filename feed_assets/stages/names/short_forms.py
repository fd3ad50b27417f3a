"""Joining "Okafor" to "Amara Okafor", where a video has no other Okafor."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from feed_assets.stages.names.mentions import Mention, name_key
from feed_assets.stages.names.words import is_title

_COMPANY_ENDINGS = frozenset("inc corp corporation ltd llc gmbh university college".split())


def join_short_forms(
    mentions: Sequence[Mention], people: Collection[str], kept_apart: Collection[str]
) -> list[Mention]:
    """`people` are the video's speakers and those in its title. `kept_apart` are keys that join nothing."""
    named = {(name, "person") for name in people} | {(mention.name, mention.kind) for mention in mentions}
    candidates: dict[str, dict[str, tuple[str, str]]] = defaultdict(dict)
    for name, kind in sorted(named):
        full_name = _without_titles(name) if kind == "person" else name
        # The name keeps its title only if it is never said without.
        best_name = full_name if (full_name, kind) in named else name
        for short_key in _short_keys(full_name, kind):
            candidates[short_key].setdefault(name_key(full_name), (best_name, kind))

    def joined(mention: Mention) -> Mention:
        bare = _without_titles(mention.name) if mention.kind == "person" else mention.name
        options = _distinct(list(candidates.get(name_key(bare), {}).values()), people)
        if len(options) != 1 or name_key(mention.name) in kept_apart:
            return mention
        name, kind = options[0]
        is_present = name in people and mention.kind != "place"
        return mention._replace(name=name, kind=kind) if is_present or _may_be(mention, kind) else mention

    return [joined(mention) for mention in mentions]


def _distinct(options: list[tuple[str, str]], people: Collection[str]) -> list[tuple[str, str]]:
    """The speaker Ana Maria Souza has no rival in "Ana Maria", or in "Ana Maria Souza Consulting" either."""
    present = [option for option in options if option[0] in people]
    if len(present) != 1:
        return options
    own = f"{name_key(present[0][0])} "
    others = [f"{name_key(name)} " for name, _ in options]
    return present if all(own.startswith(other) or other.startswith(own) for other in others) else options


def _may_be(mention: Mention, kind: str) -> bool:
    """Washington the place is not George Washington, nor Ford the company Henry Ford."""
    return mention.kind == kind or mention.kind == "concept" or (kind != "person" and mention.kind != "place")


def _without_titles(name: str) -> str:
    words = name.split()
    while len(words) > 1 and is_title(words[0]) and words[1] != "of":
        words.pop(0)
    return name if is_title(words[0]) else " ".join(words)


def _short_keys(name: str, kind: str) -> set[str]:
    words = [name_key(word) for word in name.split()]
    if len(words) < 2 or all(map(is_title, words)):
        return set()
    if kind == "person":
        return {words[0], words[-1], name_key(name)} if len(words) <= 3 and "of" not in words else set()
    if words[-1] in _COMPANY_ENDINGS:
        return {" ".join(words[:-1])}
    return set()

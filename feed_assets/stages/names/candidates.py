"""One video's possible names, with its evidence for each. Nothing here depends on any other video."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from feed_assets.core.values import Row
from feed_assets.services.vocabulary import Vocabulary
from feed_assets.stages.names.capitals import capitalized_spans
from feed_assets.stages.names.evidence import clues_by_key
from feed_assets.stages.names.likeness import name_likeness
from feed_assets.stages.names.lower_case import likely_spans, spelled
from feed_assets.stages.names.mentions import name_key
from feed_assets.stages.names.words import is_filler, is_title
from feed_assets.store.tables.names import CLUES


def candidate_rows(
    text: str, is_cased: bool, document: str, speakers: Iterable[str], vocabulary: Vocabulary
) -> list[Row]:
    """`document` is the title, then the description."""
    said = capitalized_spans(text, vocabulary) if is_cased else likely_spans(text, vocabulary)
    title, _, description = document.partition("\n")
    document = f"{_sentence_cased(title, vocabulary)}\n{description}"
    written = capitalized_spans(document, vocabulary)

    clues: dict[str, Counter[str]] = defaultdict(Counter, clues_by_key(text, said))
    for key, more in clues_by_key(document, written).items():
        clues[key].update(more)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    places: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for span in said:
        key = name_key(span.surface)
        spellings[key][span.surface if is_cased else spelled(span.surface, vocabulary)] += 1
        places[key].append((span.offset, len(span.surface)))
    for span in written:
        spellings[name_key(span.surface)][span.surface] += 1
    for speaker in speaker_names(speakers, vocabulary):
        spellings[name_key(speaker)][speaker] += 1
        clues[name_key(speaker)]["speaker"] = 1
    return [
        {"name_key": key, "name": counts.most_common(1)[0][0], "spans": places[key], "likeness": name_likeness(key)}
        | {f"{clue}_count": clues[key][clue] for clue in CLUES}
        for key, counts in spellings.items()
        if key
    ]


def speaker_names(labels: Iterable[str], vocabulary: Vocabulary) -> list[str]:
    """The labels that are people's names, unlike "Speaker 2" or "HOST"."""
    names = []
    for label in sorted(labels):
        words = label.lower().split()
        is_role = all(is_title(word) or is_filler(word) or vocabulary.is_ordinary(word) for word in words)
        if not is_role and not any(map(str.isdigit, label)) and not label.lower().startswith("speaker"):
            names.append(label.title() if label.isupper() else label)
    return names


def _sentence_cased(title: str, vocabulary: Vocabulary) -> str:
    """A Title Like This One gives capitals to ordinary words too."""
    words = title.split()
    if 2 * sum(word[0].isupper() for word in words) <= len(words):
        return title
    return " ".join(word.lower() if vocabulary.is_ordinary(word.lower().strip(".,:;?!()")) else word for word in words)

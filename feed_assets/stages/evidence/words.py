"""Text as plain words with their places, so that case, accents and punctuation don't count."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

FILLERS = frozenset("uh um uhm er erm ah eh hmm mm mhm".split())
NEGATIONS = frozenset(
    """not no never none neither nor nothing nobody nowhere without hardly barely rarely seldom scarcely
    nicht kein keine keinen nie niemals ohne pas jamais sans nunca sin nao sem non niet geen не ні нет
    不 没 沒 未 無 无""".split()
)
FUNCTION_WORDS = frozenset(
    """a an the and or but so if as at by for from in into of on onto to with about than that this these those it its
    he she they we you i me him her them us his their our your my is are was were be been being am do does did have
    has had will would can could there here what which who whom when where how then also very""".split()
)

# Chinese and Japanese have no spaces, so each of their characters is a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(
    rf"(?P<negation>(?i:n['’]t\b|(?<=\bcan)not\b))"
    rf"|(?P<clitic>(?<=\w)['’](?i:s|re|ve|ll|d|m)\b)"
    rf"|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+|[{_UNSPACED}]|[%$€£¥₹°/½¼¾]"
    rf"|(?i:can(?=not\b))|(?:(?!(?i:n['’]t\b))[^\W\d_{_UNSPACED}½¼¾][\u0300-\u036f]*)+"
)
_BEFORE_NOT = {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}
# Automatic captions often leave the apostrophe out.
_RUN_TOGETHER = re.compile(r"(do|does|did|is|are|was|were|has|have|had|could|would|should|ca|wo)nt")


class Word(NamedTuple):
    plain: str
    start: int
    end: int


def words_in(text: str) -> list[Word]:
    """Letters and digits are split, so GPT-2 is gpt2. `n't` becomes `not`, and endings such as `'s` are left out."""
    words: list[Word] = []
    for found in _WORD.finditer(text):
        if found["clitic"]:
            continue
        word = Word(folded(found[0]), *found.span())
        if found["negation"]:
            if words:
                words[-1] = words[-1]._replace(plain=_BEFORE_NOT.get(words[-1].plain, words[-1].plain))
            words.append(word._replace(plain="not"))
        elif verb := _RUN_TOGETHER.fullmatch(word.plain):
            words.append(Word(_BEFORE_NOT.get(verb[1], verb[1]), word.start, word.end - 2))
            words.append(Word("not", word.end - 2, word.end))
        else:
            words.append(word)
    return words


def plain_words(text: str) -> list[str]:
    return [word.plain for word in words_in(text)]


@lru_cache(maxsize=65536)
def folded(word: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word.casefold()))


def reads_as_english(words: list[str]) -> bool:
    """By words that its neighbours lack. Checks that compare wording apply to English only."""
    telling = FUNCTION_WORDS - {"a", "an", "in", "so", "was", "me", "as", "do", "i", "on", "he", "am", "will", "also"}
    return sum(word in telling for word in words) >= 0.08 * len(words) > 0

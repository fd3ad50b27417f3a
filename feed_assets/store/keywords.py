"""Text as the keyword index sees it. Passages and queries both go through `searchable`, so they meet.

LanceDB finds the words, and folds case and Latin accents. This frees the words that it would leave tied to others.
"""

import re
import unicodedata

KEYWORDS = "keywords"

_ELISION = re.compile(r"\b(?:[cdjlmnst]|qu)['’](?=[^\W\d_]{2}|[aày]\b)", re.IGNORECASE)
# As in `dell'acqua` and `İstanbul'da`, but not in English contractions or `O'Neill`.
_APOSTROPHE = re.compile(r"(?<=\w\w)['’](?!(?:s|t|d|m|ll|re|ve|am)\b)(?=\w)", re.IGNORECASE)
# Arabic and Hebrew vowel marks, Arabic's stretching stroke, and stress marks: all optional in writing.
_MARKS = re.compile("[\u064b-\u065f\u0670\u0640\u06d6-\u06ed\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0301]")
# Letters that people write for one another.
_VARIANTS = str.maketrans("أإآٱىیةکёЁ", "ااااييهكеЕ")
_ARABIC_ARTICLE = re.compile(r"\b(?:[وف]?[بك]?ال|[وف]?لل)(?=\w{3}|(?!له)\w{2})")
_HANGUL_WORD = re.compile("[가-힣]+")
_PARTICLES = """의 에 에서 에게 에게서 한테 께 께서 도 만 들 까지 부터 처럼 보다
    마다 밖에 조차 마저 만큼 같이 하고 대로 뿐 엔
    입니다 입니까 이다 인 인데 인가요 이고 이죠
    이지만 이라고 이라는 이에요 이었다 이었습니다 로서 로써 요""".split()
# These have two forms, by whether the noun's last syllable ends in a consonant.
_AFTER_CONSONANT = "이 은 을 과 으로 이나 이랑 이란 이라도 이야 으로서 으로써".split()
_AFTER_VOWEL = "가 는 를 와 로 나 랑 란 라도 라고 라는 예요 야 죠 였다 였습니다".split()
_ENDINGS = sorted([*_PARTICLES, *_AFTER_CONSONANT, *_AFTER_VOWEL], key=len, reverse=True)
_MOST_PARTICLES = 3
_FINAL_L = 8


def searchable(text: str) -> str:
    if "'" in text or "’" in text:
        text = _APOSTROPHE.sub(" ", _ELISION.sub("", text))
    if text.isascii():
        return text
    text = _MARKS.sub("", unicodedata.normalize("NFKC", text)).translate(_VARIANTS)
    return _HANGUL_WORD.sub(_with_stems, _ARABIC_ARTICLE.sub("", text))


def _with_stems(word: re.Match[str]) -> str:
    """The word, and what is left as each particle comes off. The whole stays, as a noun may only seem to have one."""
    forms = [word[0]]
    for _ in range(_MOST_PARTICLES):
        if stem := _without_particle(forms[-1]):
            forms.append(stem)
    # The first space parts a particle from a Latin word, as in `GPU를`.
    return f" {' '.join(forms)} "


def _without_particle(word: str) -> str | None:
    for ending in _ENDINGS:
        stem = word.removesuffix(ending)
        if stem and stem != word and _can_follow(stem, ending):
            return stem
    return None


def _can_follow(stem: str, particle: str) -> bool:
    final_consonant = (ord(stem[-1]) - ord("가")) % 28
    if particle in _AFTER_CONSONANT:
        return final_consonant != 0
    return particle not in _AFTER_VOWEL or final_consonant == 0 or (particle == "로" and final_consonant == _FINAL_L)

import re


def base_language(code: str | None) -> str | None:
    return code and re.split("[-_]", code)[0].lower()


def preference(language: str | None, is_generated: bool, wanted: str, spoken: str | None) -> tuple[bool, ...]:
    """Lower is better: the wanted language, then the original, manual over automatic.

    An automatic track that isn't in the language spoken is a machine translation, and comes last.
    """
    base, spoken_base = base_language(language), base_language(spoken)
    is_translation = is_generated and None not in (base, spoken_base) and base != spoken_base
    is_wanted = base == base_language(wanted)
    is_original = base is not None and base == spoken_base
    is_exact = (language or "").lower() == wanted.lower()
    return is_translation, not is_wanted, not (is_wanted or is_original), is_generated, not is_exact

"""The languages to ask Apify's transcript actor for. It takes the first that a track has, and has no fallback."""

from feed_assets.sources.captions.languages import base_language

_REGIONS = {
    "de": "DE AT CH",
    "en": "US GB CA AU IN IE",
    "es": "419 ES MX US",
    "fr": "FR CA BE CH",
    "nl": "NL BE",
    "pt": "BR PT",
    "zh": "Hans Hant CN TW HK",
}
# YouTube writes Hebrew as `iw`.
_COMMON = (
    "en es pt hi de fr ja ko ru it id tr vi nl ar zh pl uk th sv da no fi cs el hu ro bg sk hr sr iw he fa bn ta te "
    "mr gu kn ml pa ur ms fil sw ca lt lv et sl"
).split()


def languages_to_ask(wanted: str, spoken: str | None) -> list[str]:
    """The wanted language and its regions, then the video's own, then the common ones."""
    in_order = [code for language in (wanted, spoken, *_COMMON) if language for code in _with_regions(language)]
    return list(dict.fromkeys(in_order))


def _with_regions(language: str) -> list[str]:
    base = base_language(language) or language
    return [language, base, *(f"{base}-{region}" for region in _REGIONS.get(base, "").split())]

"""Units and currencies, by name or symbol. Pint knows the physical ones and converts between them."""

from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import pint


class Unit(NamedTuple):
    """A value in this unit is `value * scale + offset` in its dimension's base unit."""

    dimension: str
    name: str
    scale: float = 1
    offset: float = 0


MONEY = "money"
PERCENT = Unit("share", "percent")
POINTS = Unit("points", "percentage points")
TIMES = Unit("multiple", "times")
# Of angle or of temperature.
DEGREES = Unit("degrees", "degrees")
# As in "millions of".
MANY = Unit("many", "many")

_CURRENCIES = {
    "dollar": "$ dollar dollars buck bucks usd cad aud dolares",
    "euro": "€ euro euros eur",
    "pound": "£ pound pounds quid gbp",
    "yen or yuan": "¥ yen yuan jpy cny rmb",
    "rupee": "₹ rupee rupees inr",
    "franc": "franc francs chf",
    "peso": "peso pesos",
    "rouble": "rouble roubles ruble rubles",
}
_OWN_UNITS = {
    **{word: Unit(MONEY, name) for name, words in _CURRENCIES.items() for word in words.split()},
    **dict.fromkeys(["cent", "cents"], Unit(MONEY, "dollar", 0.01)),
    **dict.fromkeys(["%", "percent", "per cent", "pct", "prozent", "por ciento", "pour cent"], PERCENT),
    **dict.fromkeys(["percentage point", "percentage points"], POINTS),
    **dict.fromkeys(["basis point", "basis points"], POINTS._replace(scale=0.01)),
    # To Pint, a decade is a ratio of ten.
    **dict.fromkeys(["decade", "decades"], Unit("[time]", "decade", 10 * 365.25 * 86400)),
    **dict.fromkeys(["x", "times", "fold"], TIMES),
    **dict.fromkeys(["°", "degree", "degrees"], DEGREES),
}
# Pint reads almost any few letters as some unit, such as "in" or "as", so short forms are listed.
_SHORT_FORMS = {
    **{symbol.lower(): symbol for symbol in "m km cm mm nm mi ft kg g mg lb lbs oz ml ms ns sec min hr yr".split()},
    **{symbol.lower(): symbol for symbol in "kB MB GB TB Hz kHz MHz GHz kW MW GW kWh MWh GWh TWh mph kph".split()},
    **{word: word for word in "day ton bit mins hrs secs".split()},
    **dict.fromkeys(["kilo", "kilos"], "kg"),
    **dict.fromkeys(["gig", "gigs"], "GB"),
    **dict.fromkeys(["ton", "tons"], "tonne"),
}
_TEMPERATURES = {"c": "degC", "celsius": "degC", "centigrade": "degC", "f": "degF", "fahrenheit": "degF", "k": "K"}
# Everyday words that are also obscure units.
_NOT_UNITS = frozenset(
    """point count hand link chain fifth shot drop dash line cycle turn unit pixel mark stone grain rod bar board
    section league survey circle revolution particle molecule bag cup pinch gross speed force slug mole dot
    morgen pica print quarter exact shake gamma lambda gray tesla galileo candle fermi henry
    strain grade barn are""".split()
)


def currency(word: str) -> Unit | None:
    unit = _OWN_UNITS.get(word)
    return unit if unit and unit.dimension == MONEY else None


def unit_at(words: list[str]) -> tuple[Unit | None, int]:
    """The unit that these words start with, and how many of them name it."""
    first, second = [*words, "", ""][:2]
    if _OWN_UNITS.get(first) == DEGREES and (second in _TEMPERATURES or second == "kelvin"):
        return _physical(_TEMPERATURES.get(second, second)), 2
    if unit := _OWN_UNITS.get(f"{first} {second}"):
        return unit, 2
    is_compound = first in ("light", "square", "cubic", "nautical", "metric") or second in ("hour", "hours")
    if is_compound and (first + second).isalpha() and second and (unit := _compound(first, second)):
        return unit, 2
    unit = _OWN_UNITS.get(first) or _by_name(first)
    return unit, 1 if unit else 0


def in_unit(value: float, unit: Unit, wanted: Unit) -> float | None:
    """None where the two measure different things, or are different currencies."""
    if DEGREES in (unit, wanted) and "[temperature]" in (unit.dimension, wanted.dimension):
        return value
    if unit.dimension != wanted.dimension:
        # A pound is money or weight, and only a symbol says which.
        return value if unit.name == wanted.name == "pound" else None
    if unit.dimension == MONEY and unit.name != wanted.name:
        return None
    return (value * unit.scale + unit.offset - wanted.offset) / wanted.scale


def _compound(first: str, second: str) -> Unit | None:
    if first in ("square", "cubic"):
        length = _by_name(second)
        return _physical(f"{first} {length.name}") if length else None
    return _physical(f"{first}_{second}")


def _by_name(word: str) -> Unit | None:
    if word in _SHORT_FORMS:
        return _physical(_SHORT_FORMS[word])
    if len(word) > 3 and word in _TEMPERATURES:
        return _physical(_TEMPERATURES[word])
    if word == "feet":
        return _physical("foot")
    if len(word) < 4 or not (word.isascii() and word.isalpha()) or word.removesuffix("s") in _NOT_UNITS:
        return None
    unit = _physical(word)
    # Only a unit's own name counts: Pint would also take "pass" for a run of symbols.
    return unit if unit and word.startswith((unit.name[:3], "tonne")) else None


@lru_cache(maxsize=4096)
def _physical(name: str) -> Unit | None:
    import pint

    registry = _registry()
    try:
        unit = registry.parse_units(name)
        zero, one = (float(registry.Quantity(value, unit).to_base_units().magnitude) for value in (0, 1))
    except (pint.PintError, ValueError):
        return None
    return Unit(str(unit.dimensionality), str(unit), one - zero, zero)


@cache
def _registry() -> "pint.UnitRegistry":
    import pint

    return pint.UnitRegistry()

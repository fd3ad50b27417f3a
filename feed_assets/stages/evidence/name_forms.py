"""The other forms of a name: a place's adjective, and a first name's short form. All are in lower case."""

import re


def _groups(text: str) -> list[set[str]]:
    return [set(group.split("/")) for group in text.split()]


OTHER_NAMES = _groups(
    """us/usa/america/american/americans/unitedstates/thestates uk/britain/british/unitedkingdom england/english
    scotland/scottish/scots wales/welsh france/french spain/spanish netherlands/holland/dutch switzerland/swiss
    norway/norwegian denmark/danish greece/greek ireland/irish poland/polish finland/finnish portugal/portuguese
    china/chinese thailand/thai philippines/filipino peru/peruvian rome/roman/romans mars/martian jupiter/jovian
    ussr/soviet/soviets/sovietunion eu/europeanunion fed/federalreserve nyc/newyork/newyorkcity"""
)
# Those that aren't simply the start of the full name.
_NICKNAMES = _groups(
    """andrew/andy/drew anthony/tony catherine/katherine/kate/katie/kathy charles/charlie/chuck david/dave
    edward/ted/eddie elizabeth/liz/beth james/jim/jimmy jerome/jay/jerry john/jack/johnny joseph/joe lawrence/larry
    margaret/maggie/meg michael/mike nicholas/nick richard/rick/dick robert/bob/bobby stephen/steven/steve thomas/tom
    william/bill/billy"""
)
_OF_A_PLACE = re.compile(r"(\w{4,}?)(?:ians?|ans?|ese|ish|ic|i)")


def is_of_place(adjective: str, place: str) -> bool:
    """As Canadian is of Canada."""
    stem = _OF_A_PLACE.fullmatch(adjective)
    return stem is not None and place.startswith(stem[1]) and len(place) <= len(stem[1]) + 3


def are_one_first_name(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return (len(short) >= 3 and long.startswith(short)) or any({one, other} <= group for group in _NICKNAMES)

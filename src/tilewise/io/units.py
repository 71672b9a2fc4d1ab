"""What stands in the row of units that instruments and people put under a header."""

import re

_BASES = (
    r"(?:[kcdmnpfMGµμu]|da)?(?:g|m|s|l|L|M|mol|Hz|Pa|bar|W|Wh|V|A|J|N|S|U|IU|B|bp|b|Da|cal|t|eq)"
    r"|°? ?[CFK]|deg ?[CF]?|°|%|‰|pp[mbt]|psi|mmHg|rpm|bpm|dB|ha|ft|in|lbs?|oz|mph|hp|[$€£]"
    r"|USD|EUR|GBP|h|hr|d|y|yr|1|(?i:(?:sec|second|min|minute|hour|day|week|month|year|degree"
    r"|unit|count|cell|read|metre|meter|gram|percent|dollar)s?)"
)
_POWER = r"(?:\^?-?[123]|[²³])?"
_UNIT = re.compile(
    rf"[(\[].*[)\]]|(?:{_BASES}){_POWER}(?:[/ .·*](?:{_BASES}){_POWER})*"
    r"|(?i:string|text|number|numeric|int|integer|float|double|date)|\d+[sdn]"  # Types
    r"|(?i:(yyyy|mm|dd|hh)([-/.: ]+(yyyy|yy|mm|dd|hh|ss))+|degrees?_\w+|utc|psu|cfs)"
)


def is_unit(cell: str) -> bool:
    return bool(_UNIT.fullmatch(cell))

"""Names as comparable words. The rules are those of spelling and grammar, and of no one field."""

import re
import unicodedata
from functools import cache

STOP_WORDS = frozenset({"an", "and", "of", "the", "or", "und", "der", "des", "de", "du", "et"})

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_POSSESSIVE = re.compile(r"['\u2019]s\b")
_WORD = re.compile(
    r"\d+(?:st|nd|rd|th)\b"
    r"|(?:(?<![^\s(])-)?\d+(?:\.\d+)?"
    r"|(?:[^\W\d_]|[\u0591-\u05c7\u064b-\u065f\u0900-\u0eff])+"  # With other scripts' vowel signs
    r"|[<>\u2264\u2265#]|\++|(?<=[\w(])-(?=[\s),]|$)"  # Signs tell CD4+ from CD4-.
)
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "œ": "oe", "æ": "ae"})

_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_ROMAN = "i ii iii iv v vi vii viii ix - xi xii"  # X is more often a letter.
_NUMBERS = {
    word: str(number)
    for series in (_ORDINALS, _ROMAN)
    for number, word in enumerate(series.split(), start=1)
    if word != "-"
}
# Singular and American forms, applied in this order. They need only agree, not be real words.
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"(?<=..)ies$", "y"),
        (r"(ss|x|ch|sh)es$", r"\1"),
        (r"(?<=..[^sui])s$", ""),
        (r"(?<=..)ie$", "y"),
        (r"(ea|oa|l)(f|ve)$", r"\1v"),
        (r"(?<=...)ae$", "a"),
        (r"[ao]e(?=..)", "e"),
        (r"(?<=...)our$", "or"),
        (r"(?<=...)is(e|ed|er|ing|ation)$", r"iz\1"),
        (r"(?<=..[bt])re$", "er"),
        (r"mme$", "m"),
    ]
]


def normalise(name: str) -> str:
    """Return the name's words in their order, with a space between them."""
    if " " not in name:
        name = _CAMEL_HUMP.sub(" ", name)
    name = _POSSESSIVE.sub("", name)
    if not name.isascii():
        name = _without_accents(unicodedata.normalize("NFC", name.casefold()).translate(_UMLAUTS))
    return " ".join(map(_normal_form, _WORD.findall(name)))


def content(words: str) -> list[str]:
    """Return the words that carry meaning, the head last: "neck of the femur" gives femur, neck."""
    every = words.split()
    if STOP_WORDS.isdisjoint(every):
        return every
    phrases = reversed(words.split(" of "))
    kept = [word for phrase in phrases for word in phrase.split() if word not in STOP_WORDS]
    return every[:1] + kept if every[0] in ("and", "or") else kept or every  # As in "AND gate"


def _without_accents(text: str) -> str:
    """Remove only Latin and Greek accents, since in other scripts marks are part of the
    spelling."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare)


@cache
def _normal_form(word: str) -> str:
    is_acronym, word = word.isupper() and len(word) <= 4, word.lower()
    if word[0].isdigit():
        return word if "." in word else word.rstrip("stndrh").lstrip("0") or "0"
    if word in _NUMBERS or is_acronym:
        return _NUMBERS.get(word, word)
    for pattern, replacement in _RESPELLINGS:
        word = pattern.sub(replacement, word)
    return word

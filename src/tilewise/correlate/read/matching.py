"""Which row of a sheet of annotations is about which sample.

Ids that are equal match. The others may have been respelt by a program, or be of another level, as
a patient is to an aliquot. Each rule for that is tried on what is left, and pairs only the ids that
it leaves no choice for.
"""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple
from unicodedata import normalize

from tilewise.io.outline import Outline
from tilewise.io.shape import is_id_heading
from tilewise.runtime.errors import InputError, counted, quoted, some

_MOST_COLUMNS = 60  # These are tried for a loose match.
_GAP = re.compile(r"[\W_]+")
_TCGA = re.compile(r"((tcga|target)\.\w\w\.\w+)((\.\d\d)([a-z]\b)?)?", re.IGNORECASE)
_FILE_ENDING = re.compile(r"\.(gz|bam|sam|cel|fastq|fq|raw|mzml|d|txt|tsv|csv|counts?|idat)$", re.I)


class Matching(NamedTuple):
    column: int
    ids: dict[str, str]  # The id in the sheet, by sample
    notes: list[str]


def match_samples(table: Outline, samples: Sequence[str]) -> Matching:
    """Match by the column that names the most samples."""
    columns = {
        i: [*dict.fromkeys(row[i] for row in table.head if row[i])]
        for i in range(len(table.names))
        if not i or is_id_heading(table.names[i]) or not _has_only_numbers(table, i)
    }
    known = {*samples}
    exact = {i: len(known.intersection(ids)) for i, ids in columns.items()}
    if len(columns) > 1 and _counts_rows(table):  # Such numbers may match others by chance.
        columns[0], exact[0] = columns.pop(0), exact.pop(0)
    best = max(exact, key=exact.__getitem__)
    tried = (
        [best]
        if exact[best] == len(samples)
        else [best] * bool(exact[best]) + [*columns][:_MOST_COLUMNS]
    )
    found = (Matching(i, *_match(samples, columns[i])) for i in dict.fromkeys(tried))
    if not (matching := max(found, key=lambda matching: len(matching.ids))).ids:
        first = some([quoted(name) for name in columns[0]], limit=3)
        raise InputError(
            f"{table.path}: its first column ({first or 'empty'}) names none of the samples "
            f"({some([*map(quoted, samples)], limit=3)}), nor does another; "
            "put the matrix's ids there"
        )
    return matching


def _counts_rows(table: Outline) -> bool:
    numbers = [row[0] for row in table.head]
    return not is_id_heading(table.names[0]) and any(
        numbers == [*map(str, range(first, first + len(numbers)))] for first in (0, 1)
    )


def _has_only_numbers(table: Outline, field: int) -> bool:
    """Ages, say, can match ids that are numbers."""
    return not any(re.search(r"[^\W\d]", row[field].replace("NA", "")) for row in table.head[:200])


def _match(samples: Sequence[str], ids: list[str]) -> tuple[dict[str, str], list[str]]:
    known, notes = {*ids}, []
    matched = {sample: sample for sample in samples if sample in known}
    for how, rule in _RULES.items():
        used = {*matched.values()}
        left = [sample for sample in samples if sample not in matched]
        if matched and rule in (_without_affixes, _by_beginning):
            continue  # Beside ids that agree, so loose a likeness is chance.
        free = [name for name in ids if name not in used or rule is _barcodes]
        if left and free and (found := rule(left, free)):
            sample, name = next(iter(found.items()))
            notes.append(
                f"{counted(len(found), 'sample')} matched {how}, as {quoted(sample, 100)} does "
                f"{quoted(name, 100)}."
            )
            matched |= found
    return matched, notes


def _one_to_one(
    samples: list[str], ids: list[str], key: Callable[[str], str], id_key: Callable[[str], str]
) -> dict[str, str]:
    by_key = _by_key(ids, id_key)
    return {
        own[0]: by_key[name][0]
        for name, own in _by_key(samples, key).items()
        if name and len(own) == len(by_key.get(name, ())) == 1
    }


def _by_key(names: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for name in names:
        found[key(name)].append(name)
    return found


def _as_r_spells(name: str) -> str:
    """Return what R's make.names leaves of a name, in lower case and without the X that it adds."""
    return re.sub(r"^x(?=[\d.])", "", re.sub(r"[\W_]", ".", normalize("NFKC", name).casefold()))


def _respelt(samples: list[str], ids: list[str]) -> dict[str, str]:
    """A program replaces a mark by a point, a space or an underscore, but never + by -."""
    found = _one_to_one(samples, ids, _as_r_spells, _as_r_spells)
    return {
        a: b
        for a, b in found.items()
        if {"+", "-"} not in map(set, zip(a[::-1], b[::-1], strict=False))
    }


def _file_name(name: str) -> str:
    name = re.sub(r"^\[\d+\] |.*[/\\]", "", name)
    return _FILE_ENDING.sub("", _FILE_ENDING.sub("", name))


def _as_files(samples: list[str], ids: list[str]) -> dict[str, str]:
    return _one_to_one(samples, ids, _file_name, _file_name)


def _unpadded(samples: list[str], ids: list[str]) -> dict[str, str]:
    """A spreadsheet drops leading zeros. That is evident only if it explains every sample."""

    def key(name: str) -> str:
        return re.sub(r"(?<!\d)0+(?=\d)", "", name)

    found = _one_to_one(samples, ids, key, key)
    return found if len(found) == len(samples) else {}


def _barcodes(samples: list[str], ids: list[str]) -> dict[str, str]:
    """A barcode names a patient, then a sample, a vial and an aliquot. The two sides are compared
    as far as the shorter goes, and several aliquots may have one patient's row."""

    def levels(name: str) -> list[str]:
        match = _TCGA.match(_as_r_spells(name))
        return [match[0], match[1] + (match[4] or ""), match[1]] if match else []

    own = _by_key(ids, lambda name: "".join(levels(name)[:1]))
    longer = defaultdict[str, list[str]](list)
    for name in ids:
        for level in {*levels(name)}:
            longer[level].append(name)
    found = {}
    for sample in filter(levels, samples):
        rows = next((own[level] for level in levels(sample) if level in own), None)
        if len(rows := rows or longer[levels(sample)[0]]) == 1:
            found[sample] = rows[0]
    return found


def _without_affixes(samples: list[str], ids: list[str]) -> dict[str, str]:
    """Programs put words such as `LFQ intensity` around a sample's name."""
    (whole, *shorter), (whole_id, *shorter_ids) = _shortenings(samples), _shortenings(ids)
    # If both sides were cut, P1_T would match P1_N.
    pairs = [*((key, whole_id) for key in shorter), *((whole, key) for key in shorter_ids)]
    found = max((_one_to_one(samples, ids, *pair) for pair in pairs), key=len, default={})
    return found if 2 * len(found) >= min(len(samples), len(ids)) and len(found) > 1 else {}


def _shortenings(names: list[str]) -> list[Callable[[str], str]]:
    words = [_GAP.split(_file_name(name)) for name in names]
    start = len(os.path.commonprefix(words))
    end = len(os.path.commonprefix([own[::-1] for own in words]))

    def cut(first: int, last: int) -> Callable[[str], str]:
        def key(name: str) -> str:
            own = _GAP.split(_file_name(name))
            short = _as_r_spells(".".join(own[first : len(own) - last]))
            return "" if first and short.isdecimal() and not end else short  # As of ctrl_1

        return key

    starts, ends = sorted({0, max(start - 1, 0), start}), sorted({0, max(end - 1, 0), end})
    return [cut(first, last) for first in starts for last in ends]


def _by_beginning(samples: list[str], ids: list[str]) -> dict[str, str]:
    """A patient's id may begin those of several samples, as P01 does P01_T and P01_N."""
    by_key, found = _by_key(ids, _as_r_spells), {}
    for sample in samples:
        spelt = _as_r_spells(re.sub(r".*[/\\]", "", sample))
        starts = [spelt[: gap.start()] for gap in re.finditer(r"\.", spelt)]
        if len(rows := [name for start in starts for name in by_key.get(start, ())]) == 1:
            found[sample] = rows[0]
    is_evident = 2 * len(found) > len(samples) and len({*found.values()}) > 1
    return found if is_evident else {}


_RULES = {
    "but for punctuation and letter case": _respelt,
    "by the name of a file": _as_files,
    "by TCGA barcode": _barcodes,
    "but for what all have before or after the id": _without_affixes,
    "by the start of their names": _by_beginning,
    "but for leading zeros": _unpadded,
}

"""Do the groups follow how the samples were handled, and not what they are?"""

import re
from dataclasses import dataclass

import numpy as np

from tilewise.correlate.interpret.annotation import Annotation
from tilewise.correlate.interpret.associations import Association, associate_all
from tilewise.correlate.interpret.false_discovery import SIGNIFICANT
from tilewise.runtime.errors import quoted

STUDY, LIBRARY_SIZE = "study", "library size"
UNEVEN = 1.5  # Library sizes that differ less than so many times cannot make groups.

_PARTLY, _WHOLLY = 0.4, 0.8
_BATCH = re.compile(
    r"batch|^(study|lab)( id| name)?$"
    r"|\b(seq|sequencing)?(plate|run|site|lane|flow ?cell|cent(er|re)|laboratory)s?"
    r"(id|no|nr|num|number|name|date)?\b"
)
_STRONGLY = 0.5
_OF_HANDLING = re.compile(
    r"\b(date|scan(ner|date)?|chip|slide|sentrix|platform|instrument|operator)\b"
    r"|\b(library|prep\w*|extraction) kit\b|\bkit lot\b"
)
_PATIENT = re.compile(
    r"(bcr )?(patient|subject|cases?|donor|participant|individual|person|pt)( submitter)?"
    r" ?(id\w*|no|nr|num(ber)?|code|barcode|name)?( ch)?"
)
_CLINICAL = re.compile(
    r"\b(primary|tumou?r|cancer|metasta\w*|anatom\w*|body|biopsy|resection|disease|lesion|relapse"
    r"|recurrence|tissue(?! source)) (\w+ )?site|\bsite (of (?!collection)|primary|detail)"
    r"|germinal cent|\brun in\b"
)


def names_a_batch(heading: str) -> bool:
    """Tell whether a heading names a batch, plate, run or site. A tumour's site is none."""
    return bool(_BATCH.search(words := _words(heading))) and not _CLINICAL.search(words)


def names_a_patient(heading: str) -> bool:
    return bool(_PATIENT.fullmatch(_words(heading)))


def _words(heading: str) -> str:
    """Leave out what tells apart two columns of one name."""
    heading = re.sub(r" \((column \d+|in the matrix)\)$", "", heading)
    return " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", heading)).lower()


@dataclass(frozen=True)
class Confounder:
    name: str
    strength: float
    relation: str  # What the groups do to it

    @property
    def label(self) -> str:
        return f"the {self.name}" if self.name in (STUDY, LIBRARY_SIZE) else quoted(self.name)


def confounders(tested: list[Association], k: int) -> list[Confounder]:
    """List the technical annotations that the cut into k follows enough to matter."""
    found = [test for test in tested if test.k == k and test.annotation.is_technical]
    return [
        Confounder(test.annotation.name, test.strength, _relation(test))
        for test in sorted(filter(_matters, found), key=lambda test: -test.strength)
    ]


def lost_with(
    batch: Annotation, keep: list[Annotation], others: list[Annotation]
) -> list[Association]:
    """List the annotations that removing the batches would largely remove, the worst first.

    One about handling is no loss, nor are patients' ids, and one that the kept determine is safe.
    One that is the batches themselves counts even among too few samples for a test.
    """
    kept = np.hstack([np.ones((len(batch.values), 1)), *(own.matrix() for own in keep)])
    at_risk = [
        other
        for other in others
        if not (
            other.name == batch.name
            or other.is_technical
            or _OF_HANDLING.search(_words(other.name))
        )
        if not (names_a_patient(other.name) and len(other.levels) != 2)
        if not _is_determined(other, kept)
    ]
    found = [
        test
        for test in associate_all(at_risk, {0: batch.values.astype(int)}, seed=1)
        if (test.strength >= _STRONGLY and test.is_significant)
        or (test.strength > 0.999 and not np.isnan(test.annotation.values).any())
    ]
    return sorted(found, key=lambda test: -test.strength)


def _is_determined(annotation: Annotation, by: np.ndarray) -> bool:
    known = ~np.isnan(annotation.values)
    own, by = annotation.among(known).matrix(), by[known]
    return bool(np.allclose(by @ np.linalg.lstsq(by, own)[0], own))


def _matters(test: Association) -> bool:
    """A cut that is the batches themselves matters even among too few samples for a test."""
    if test.annotation.name == LIBRARY_SIZE and not test.annotation.levels:
        medians = test.table[test.rows.index("median")]
        if np.nanmax(medians) < UNEVEN * np.nanmin(medians):
            return False
    is_same = len(test.annotation.levels) == test.k == np.count_nonzero(test.table)
    return test.strength >= _PARTLY and (test.p_value <= SIGNIFICANT or is_same)


def _relation(test: Association) -> str:
    if test.strength < _WHOLLY:
        return "partly follow"
    divides_a_batch = 0 < len(test.annotation.levels) < test.k
    return "follow, and divide further," if divides_a_batch else "merely follow"

"""The lines above a header: titles, comments and labels of groups of columns."""

from tilewise.io.head import Row
from tilewise.io.shape import Shape, are_labels, are_units, is_rising
from tilewise.io.spelling import is_number


def is_title(row: Row, below: list[Row], shape: Shape) -> bool:
    """Tell whether a row stands above the header. One that spans the table does so only if the
    next is plainly the header."""
    if not below or is_number(row[0]):
        return False
    if shape.length == 1:
        return row[0].startswith(("# ", "##"))
    is_headed = shape.is_headed(row)
    is_one_word = is_headed and " " not in row[0]  # Unlike a title such as "Gene expression"
    if row.filled == 1 and (len(row.cells) == 1 or shape.width > 1):
        may_head = is_one_word and len(row.cells) == shape.length and shape.spans(below[0])
        return not may_head or shape.names_columns(below[0])
    is_prose = row.is_prose and not all(other.is_prose for other in shape.rows[-5:])
    if row.is_comment:
        return _is_remark(row, below, shape, is_prose and not is_headed)
    following = next(filter(shape.spans, below), None)
    if not following or (shape.spans(row) and not is_prose and are_units(following, shape)):
        return False

    has_names, has_numbers = shape.names_columns(following), bool(shape.numeric)
    has_labels = are_labels(following, shape) or is_rising([following[i] for i in shape.numeric])
    is_next_headed = shape.is_headed(following) and (has_names or has_labels or is_prose)
    if is_prose and not is_one_word:
        is_full = row.filled == len(row.cells) == shape.length
        return is_next_headed or (has_names and (not is_full or " " in "".join(row.cells)))
    if not shape.spans(row):
        return is_next_headed or (has_names and (row.filled < shape.length or has_numbers))
    if row.filled < min(following.filled, len(row.cells)):  # A spreadsheet has padded it.
        return is_next_headed or (has_names and has_numbers and not is_headed)
    return is_next_headed and has_numbers and not is_headed


def _is_remark(comment: Row, below: list[Row], shape: Shape, is_prose: bool) -> bool:
    """Tell a comment from a header that starts as one, such as `#CHROM`."""
    if is_prose or not shape.spans(comment) or comment[0].startswith("##"):
        return True
    if comment[0].startswith("# ") and comment.has_number and not shape.numeric:
        return True
    spanning = [*filter(shape.spans, below)]
    plain = next((row for row in spanning if not row.is_comment), None)
    if plain is None or spanning[0][0].startswith("#q2:"):
        return False
    if plain is not spanning[0] and (not spanning[0].has_number or shape.names_columns(plain)):
        return True
    if shape.is_headed(plain) or (not plain[0] and shape.names_columns(plain)):
        return shape.names_columns(plain) or not shape.is_headed(comment)
    is_evident = bool(shape.numeric) and len(shape.rows) > 1 and shape.names_columns(plain)
    return is_evident and (comment.has_number or not shape.is_headed(comment))

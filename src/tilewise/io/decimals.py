"""Decimal text to the nearest float64, eight digits at a time.

A number is an integer of up to 19 digits and a power of ten. Powers up to 1e22 are exact in
float64, so with an integer below 2**53 one division is correctly rounded. A longer integer is
divided in two parts, with the remainder kept exactly. Whatever else a cell holds, including the
rare quotient too close to call, is declined and left to a general parser.
"""

import numpy as np
from numba import int64, uint64

from tilewise.runtime.compiling import inlined
from tilewise.runtime.intrinsics import fused_multiply_add, load_word, trailing_zeros

PADDING = 8  # Bytes that must follow the text, since it is read by the word.

_PLUS, _MINUS, _LOWER_E, _UPPER_E = b"+-eE"
_MAX_DIGITS, _MAX_POWER = 19, 22
_POWERS = np.array([float(10**power) for power in range(_MAX_POWER + 1)])
_SHIFTS = np.array([10**power for power in range(9)], np.uint64)
_EACH_BYTE = 0x0101010101010101
_ZEROS, _PAST_NINE, _HIGH_BITS = (np.uint64(byte * _EACH_BYTE) for byte in (0x30, 0x76, 0x80))
_ONE = np.uint64(1)


@inlined
def read_decimal(text: np.ndarray, start: np.uint64, mark: int) -> tuple[float, np.uint64]:
    """Return the number at `start` and where it ends. The number is NaN if it is declined."""
    negative = text[start] == _MINUS
    first = start + uint64(negative)
    integer, at = _read_digits(text, first, uint64(0))
    digits, power = int64(at - first), 0
    if text[at] == mark:
        fraction = at + _ONE
        integer, at = _read_digits(text, fraction, integer)
        power = -int64(at - fraction)
        digits -= power
    if text[at] == _LOWER_E or text[at] == _UPPER_E:
        sign = text[at + _ONE]
        first = at + _ONE + uint64(sign in (_PLUS, _MINUS))
        exponent, at = _read_digits(text, first, uint64(0))
        if not 0 < int64(at - first) <= 3:
            return np.nan, at
        power += -int64(exponent) if sign == _MINUS else int64(exponent)
    if not 0 < digits <= _MAX_DIGITS or abs(power) > _MAX_POWER:
        return np.nan, at
    return _scale(integer, power) * (1.0 - 2.0 * negative), at


@inlined
def _read_digits(
    text: np.ndarray, at: np.uint64, integer: np.uint64
) -> tuple[np.uint64, np.uint64]:
    """Append the run of digits at `at` to `integer`."""
    while True:
        word = load_word(text, at) ^ _ZEROS
        count = trailing_zeros(((word + _PAST_NINE) | word) & _HIGH_BITS) >> uint64(3)
        if count == 0:
            return integer, at
        word <<= uint64(64) - uint64(8) * count
        # Neighbours join into pairs of digits, then fours, then eight.
        word = (word * uint64(10) + (word >> uint64(8))) & uint64(0x00FF00FF00FF00FF)
        word = (word * uint64(100) + (word >> uint64(16))) & uint64(0x0000FFFF0000FFFF)
        word = (word * uint64(10_000) + (word >> uint64(32))) & uint64(0xFFFFFFFF)
        integer = integer * _SHIFTS[count] + word
        if count < 8:
            return integer, at + count
        at += uint64(8)


@inlined
def _scale(integer: np.uint64, power: int) -> float:
    ten = _POWERS[uint64(abs(power))]
    if integer <= uint64(2**53):
        return int64(integer) / ten if power <= 0 else int64(integer) * ten
    if power > 0:
        return np.nan
    high = float(integer)
    low = float(int64(integer - uint64(high)))
    quotient = high / ten
    rest = (fused_multiply_add(-quotient, ten, high) + low) / ten
    # `rest` is right to 2**-51. If both ends of a far wider margin round alike, so does the truth.
    value = quotient + rest * (1 - 2.0**-40)
    return value if value == quotient + rest * (1 + 2.0**-40) else np.nan

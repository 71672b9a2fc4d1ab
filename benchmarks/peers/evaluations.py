"""ZDT1 at several costs, as the functions that benchmarks/optimize.py gives tilewise."""

import random
import time
import zlib


def cheap(variables):
    x = [*variables.values()]
    g = 1 + 9 * sum(x[1:]) / (len(x) - 1)
    return {"f1": x[0], "f2": g * (1 - (x[0] / g) ** 0.5)}


def sleep_of(function, values):
    return 1.0 if function == "even" else random.Random(repr(values)).uniform(0.2, 3)


def even(variables):
    time.sleep(sleep_of("even", [*variables.values()]))
    return cheap(variables)


def uneven(variables):
    time.sleep(sleep_of("uneven", [*variables.values()]))
    return cheap(variables)


def computing(variables):
    sum(i * i for i in range(2_000_000))
    return cheap(variables)


def reading(variables):
    with open("data.bin", "rb") as file:
        while piece := file.read(1 << 18):
            zlib.crc32(piece)
    return cheap(variables)

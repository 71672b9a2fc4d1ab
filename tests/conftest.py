import os
from itertools import count
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

from helpers import Pipeline, write_matrix


@pytest.fixture
def pipeline(tmp_path):
    """Splits a file, several, or an array of features by samples, in a folder of its own."""
    numbers = count()

    def start(source, **settings):
        folder = tmp_path / f"run{next(numbers)}"
        folder.mkdir()
        if isinstance(source, np.ndarray | list) and not isinstance(source[0], Path):
            source = write_matrix(folder / "input.csv", source)
        return Pipeline(folder, source, **settings)

    return start


@pytest.fixture(autouse=True)
def own_environment():
    """A job may set variables for its children, as it has its process to itself."""
    with mock.patch.dict(os.environ):
        yield


@pytest.fixture
def rng():
    return np.random.default_rng(2027)

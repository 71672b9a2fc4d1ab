import os
from itertools import count
from pathlib import Path

import pytest

from table_jobs import run_job


@pytest.fixture
def job(tmp_path):
    numbers = count()
    return lambda *given, **settings: run_job(tmp_path / f"é {next(numbers)}", *given, **settings)


@pytest.fixture
def shared():
    folder = Path(os.environ.get("TILEWISE_DATA", "missing"), "tables").absolute()
    if not folder.is_dir():
        pytest.skip("needs $TILEWISE_DATA")
    return folder

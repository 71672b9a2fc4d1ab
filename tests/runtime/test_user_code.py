import sys
from pathlib import Path

import pytest

from tilewise.runtime import user_code
from tilewise.runtime.errors import InputError


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", sys.dont_write_bytecode)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("model.py", "write it as file.py:name"),
        ("modle.py:evaluate", "did you mean 'model.py'"),
        ("model.py:evalute", "did you mean 'evaluate'"),
        ("model.py:inner", "use one of: evaluate"),
        ("broken.py:f", "broken.py, line 2"),
    ],
)
def test_a_wrong_reference_is_refused(reference, message):
    write("model.py", "def evaluate():\n    def inner(): pass\n")
    write("broken.py", "\ndef f(:\n")
    with pytest.raises(InputError, match=message):
        user_code.check(reference, "here")


def test_files_follow_local_imports_without_running_them():
    write("my côde/a.py", "import os, b\nraise SystemExit\ndef f():\n    from pack import c\n")
    write("my côde/b.py", "import a\n")
    write("my côde/pack/__init__.py", "")
    write("my côde/pack/c.py", "from .d import x\n")
    write("my côde/pack/d.py", "x = 1\n")
    write("my côde/unused.py", "")
    user_code.check("my côde/a.py:f", "here")
    names = "a.py", "b.py", "pack/__init__.py", "pack/c.py", "pack/d.py"
    assert user_code.files("my côde/a.py:f") == [f"my côde/{name}" for name in names]


def test_an_exception_is_placed_in_the_users_own_file():
    write("code/json.py", "from uc_helper import parse\ndef f(): return parse('{')\n")
    write("code/uc_helper.py", "import json\n\ndef parse(text): return json.loads(text)\n")
    with pytest.raises(ValueError) as caught:
        user_code.load("code/json.py:f")()
    line = user_code.explain(caught.value, "code/json.py:f")
    assert line.startswith("code/uc_helper.py, line 3: JSONDecodeError: Expecting")


def test_an_error_at_import_names_its_line():
    write("uc_missing.py", "\nimport no_such_module\ndef f(): pass\n")
    with pytest.raises(InputError, match=r"uc_missing.py, line 2: ModuleNotFoundError"):
        user_code.load("uc_missing.py:f")

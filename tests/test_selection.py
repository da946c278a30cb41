"""Which tests run: none is lost between the quick and the slow, nor skipped in CI."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

FILES = {
    "test_quick.py": "def test_plain(): pass\ndef test_download(tiny_encoder): pass",
    "test_docs.py": "def test_page(): pass",
}
# As if the dask extra were not installed.
ABSENT = "\nEXTRAS['dask'] = ['absent_library']\n"


@pytest.fixture
def run(tmp_path):
    """Gives the last line that pytest prints for some files beside this suite's conftest.py."""
    (tmp_path / "tests").mkdir()
    shutil.copy(Path(__file__).parent.parent / "pyproject.toml", tmp_path)
    conftest = Path(__file__).with_name("conftest.py").read_text("utf-8") + ABSENT

    def run(files, *arguments, ci=""):
        for name, source in (files | {"conftest.py": conftest}).items():
            (tmp_path / "tests" / name).write_text(source, "utf-8")
        command = [sys.executable, "-m", "pytest", "-q", *arguments]
        options = {"cwd": tmp_path, "env": os.environ | {"CI": ci}, "capture_output": True}
        return subprocess.run(command, **options).stdout.decode().splitlines()[-1]

    return run


@pytest.mark.parametrize(
    ("arguments", "passed"), [([], 1), (["-n1"], 1), (["-m", "slow"], 2), (["tests"], 3)]
)
def test_the_quick_and_the_slow_are_all(run, arguments, passed):
    assert run(FILES, *arguments).startswith(f"{passed} passed")


@pytest.mark.parametrize(
    "source",
    [
        "import absent_library",
        "def test_it(): import absent_library",
        """def test_it(): raise ImportError('run pip install ".[dask]"')""",
    ],
)
def test_a_missing_extra_skips_a_test_except_in_ci(run, source):
    assert run({"test_it.py": source}).startswith("1 skipped")
    assert run({"test_it.py": source}, ci="true").startswith(("1 failed", "1 error"))


def test_another_missing_module_is_a_failure(run):
    assert run({"test_it.py": "def test_it(): import misspelt"}).startswith("1 failed")

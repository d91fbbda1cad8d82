"""The caps on a parser's process, and what it leaves behind."""

import os
from pathlib import Path

import psutil
import pytest

from iriis.core.errors import FileError
from iriis.core.settings import Settings
from iriis.files.child import Caps, in_child
from iriis.files.scratch import clear_scratch, scratch_folder


@pytest.fixture(autouse=True)
def _jobs_can_be_imported(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))


@pytest.mark.parametrize(
    ("how", "caps", "cause"),
    [
        ("hoard", Caps(megabytes=100), "more than 100 MB of memory"),
        ("grab", Caps(), "more than 1,500 MB of memory"),
        ("crash", Caps(), "crashed its parser"),
        ("raise", Caps(), r"damaged, or not what it seems to be \(ValueError\)\.$"),
        ("dawdle", Caps(seconds=2), "more than 2 seconds"),
        ("hang", Caps(stall_seconds=2), "more than 2 seconds"),
    ],
)
async def test_a_job_that_goes_wrong_is_ended_and_the_cause_named(how, caps, cause):
    got = []
    with pytest.raises(FileError, match=cause):
        async for value in in_child("tests.files.jobs:misbehave", how, caps=caps):
            got.append(value)
    assert not psutil.pid_exists(got[0])


async def test_a_job_has_none_of_the_keys(monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "fake")
    _, names = [each async for each in in_child("tests.files.jobs:misbehave", "", caps=Caps())]
    assert "PATH" in names and "GEMINI_API_KEY" not in names


def test_only_what_a_killed_process_left_is_cleared(tmp_path):
    settings = Settings(home=tmp_path)
    with scratch_folder(settings) as in_use:
        (left := in_use.with_name("left")).mkdir()
        for folder in (in_use, left):
            os.utime(folder, (0, 0))
        clear_scratch(settings)
        assert in_use.exists() and not left.exists()
    assert not in_use.exists()

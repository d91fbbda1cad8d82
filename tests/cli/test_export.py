import os
import stat

import pytest

from iriis.cli.client import Api
from iriis.cli.export import export
from iriis.core.errors import IriisError, UnavailableError


@pytest.fixture
def answer(tmp_path, monkeypatch):
    """The chunks that Iriis sends. An error among them is raised."""
    chunks = []

    def download(*_):
        for chunk in chunks:
            if isinstance(chunk, Exception):
                raise chunk
            yield chunk

    monkeypatch.setenv("IRIIS_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(Api, "download", download)
    return chunks


def test_an_export_that_breaks_off_leaves_the_earlier_one(tmp_path, answer):
    (file := tmp_path / "all.jsonl").write_text("earlier\n")
    answer += [b"{}\n", UnavailableError("Iriis stopped before the end.")]

    with pytest.raises(UnavailableError):
        export(file)

    assert {each.name: each.read_text() for each in tmp_path.iterdir()} == {file.name: "earlier\n"}


def test_it_is_private_even_in_place_of_a_file_that_was_not(tmp_path, answer):
    (file := tmp_path / "all.jsonl").touch(0o644)
    (link := tmp_path / "link").symlink_to(file)
    answer += [b"{}\n", b"{}\n"]

    export(link)

    assert (file.read_text(), stat.S_IMODE(file.stat().st_mode)) == ("{}\n{}\n", 0o600)


def test_a_pipe_is_written_to_and_a_missing_folder_is_refused(tmp_path, answer):
    os.mkfifo(pipe := tmp_path / "pipe")
    answer.append(b"{}\n")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        export(pipe)
        assert reader.read() == b"{}\n"
    with pytest.raises(IriisError, match="Choose a file you can write to"):
        export(tmp_path / "missing" / "all.jsonl")

import socket
import stat

import pytest

from iriis.core.errors import ConflictError, IriisError
from iriis.core.settings import Settings
from iriis.embedded import logs
from iriis.embedded.home import hold_home
from iriis.embedded.ports import claim_port


def test_one_iriis_holds_a_private_home_at_a_time(settings):
    with hold_home(settings):
        assert stat.S_IMODE(settings.home.stat().st_mode) == 0o700
        with pytest.raises(ConflictError, match="already running"), hold_home(settings):
            pass
    with hold_home(settings):
        pass


def test_an_existing_home_keeps_its_mode(tmp_path):
    tmp_path.chmod(0o750)
    with hold_home(Settings(home=tmp_path)):
        assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o750


def test_a_home_that_cannot_be_made_is_explained(tmp_path):
    (tmp_path / "file").touch()
    with (
        pytest.raises(IriisError, match="IRIIS_HOME"),
        hold_home(Settings(home=tmp_path / "file/x")),
    ):
        pass


def test_a_port_is_kept_while_free_and_never_given_twice(tmp_path):
    with claim_port(tmp_path / "one") as first, claim_port(tmp_path / "two", first) as second:
        assert first != second
    with claim_port(tmp_path / "one", second) as again:
        assert again == first
    with socket.create_server(("127.0.0.1", first)), claim_port(tmp_path / "one") as moved:
        assert moved != first


def test_a_log_is_bounded_while_it_is_being_written(tmp_path):
    path = logs.log_file(tmp_path, "Server")
    with path.open("ab", buffering=0) as writer:
        writer.write(b"old\n" * logs.LIMIT)
        logs.trim(path)
        writer.write(b"new\n")
    assert path.read_bytes() == b"new\n"
    assert path.with_name("server.log.1").stat().st_size == logs.LIMIT

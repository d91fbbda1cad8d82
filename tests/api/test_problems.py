import pytest

from iriis.api.problems import explain
from iriis.core.errors import FileError
from iriis.voice.service import RateLimitError


@pytest.mark.parametrize(
    ("error", "status", "detail"),
    [
        (FileError("It is empty."), 422, "It is empty."),
        (RateLimitError("It hit a rate limit.", 30), 503, "It hit a rate limit."),
        (ConnectionRefusedError(111, "Connection refused"), 503, "Postgres is not answering."),
        (PermissionError(13, "Permission denied", "scratch"), 500, "Something went wrong"),
    ],
)
def test_an_error_is_put_down_to_its_own_cause(error, status, detail):
    found = explain(error, "POST /api/transcribe")
    assert found[0] == status
    assert found[1].startswith(detail)

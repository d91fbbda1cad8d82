import pytest

from tests.receipts.conftest import mail, start_with_mail  # noqa: F401

QUICK = {"IRIIS_ROUND_PAUSE_SECONDS": "0.05", "IRIIS_RING_AGAIN_SECONDS": "0.3"}


@pytest.fixture
def start_away(start, ntfy):
    return lambda **more: start(**QUICK | {"NTFY_URL": ntfy.url} | more)


@pytest.fixture
async def iriis(start_away):
    return await start_away()


@pytest.fixture
async def worker(start_with_mail, ntfy):  # noqa: F811
    """With tools for tasks to use."""
    return await start_with_mail(**QUICK, NTFY_URL=ntfy.url)

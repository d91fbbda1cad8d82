import pytest

from tests.receipts.conftest import mail, start_with_mail  # noqa: F401
from tests.standins.push import push_service


@pytest.fixture
def service():
    with push_service() as service:
        yield service


@pytest.fixture
async def iriis(start, service):
    return await start(IRIIS_WEB_ALLOW=service.host)

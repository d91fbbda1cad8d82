import pytest

from tests.standins.mail import mail_server


@pytest.fixture
def mail():
    with mail_server() as mail:
        yield mail


@pytest.fixture
def start_with_mail(mail, start):
    """Saving needs no confirmation; the other writes do."""

    async def start_with_mail(config=None, **variables):
        servers = {"mail": {"url": mail.url, "tools": {"save_file": "auto"}} | (config or {})}
        return await start(servers, **variables)

    return start_with_mail


@pytest.fixture
async def iriis(start_with_mail):
    return await start_with_mail()

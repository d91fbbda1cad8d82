import pytest

from tests.conftest import copy_database
from tests.standins.mail import mail_server


@pytest.fixture
async def blank(postgres_url):
    """The address of a database that Iriis has never used."""
    return await copy_database(postgres_url, "template0")


@pytest.fixture
def mail():
    with mail_server() as server:
        yield server

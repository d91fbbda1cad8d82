import pytest

from iriis.core.settings import load_settings
from iriis.core.watching import LiveSettings
from iriis.voice.hearing import Hearing
from iriis.voice.speaking import Speaking
from tests.receipts.conftest import mail, start_with_mail  # noqa: F401


def settings_in(home, **variables):
    given = {"IRIIS_HOME": str(home), "IRIIS_CACHE": str(load_settings().cache)}
    return LiveSettings(load_settings(given | variables))


@pytest.fixture(scope="module")
async def hearing(tmp_path_factory):
    async with Hearing(settings_in(tmp_path_factory.mktemp("home"))) as hearing:
        yield hearing


@pytest.fixture(scope="module")
async def speaking(tmp_path_factory):
    async with Speaking(settings_in(tmp_path_factory.mktemp("home"))) as speaking:
        yield speaking


@pytest.fixture
def start_talking(start_with_mail, hearing, speaking):  # noqa: F811
    """Each Iriis shares the real models' processes, which take a second to load."""

    async def start(**variables):
        iriis = await start_with_mail(**variables)
        vars(iriis.backend).update(hearing=hearing, speaking=speaking)
        return iriis

    return start


@pytest.fixture
async def voiced(start_talking):
    return await start_talking()

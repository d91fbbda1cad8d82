import pytest

from iriis.core.settings import Settings
from iriis.core.watching import LiveSettings
from iriis.voice.hearing import Hearing
from iriis.voice.speaking import Speaking
from tests.receipts.conftest import mail, start_with_mail  # noqa: F401


@pytest.fixture(scope="session")
async def speech_models(tmp_path_factory):
    settings = LiveSettings(Settings(home=tmp_path_factory.mktemp("speech")))
    async with Hearing(settings) as hearing, Speaking(settings) as speaking:
        yield hearing, speaking


@pytest.fixture
def start_talking(start_with_mail, speech_models):  # noqa: F811
    """Each Iriis shares the real models' processes, which take a second to load."""

    async def start(**variables):
        iriis = await start_with_mail(**variables)
        vars(iriis.backend).update(zip(("hearing", "speaking"), speech_models, strict=True))
        return iriis

    return start


@pytest.fixture
async def voiced(start_talking):
    return await start_talking()

import pytest

from iriis.core.settings import load_settings
from iriis.core.watching import LiveSettings
from iriis.voice.hearing import Hearing


def settings_in(home, **variables):
    given = {"IRIIS_HOME": str(home), "IRIIS_CACHE": str(load_settings().cache)}
    return LiveSettings(load_settings(given | variables))


@pytest.fixture(scope="module")
async def hearing(tmp_path_factory):
    async with Hearing(settings_in(tmp_path_factory.mktemp("home"))) as hearing:
        yield hearing

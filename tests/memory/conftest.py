import pytest

from tests.memory.support import Student
from tests.receipts.conftest import mail, start_with_mail  # noqa: F401

LEARNING = {"IRIIS_LEARNING": "on", "IRIIS_QUIET_SECONDS": "0.01"}


@pytest.fixture
def student(model):
    return Student(model)


@pytest.fixture
def start_learning(start, student):
    return lambda **more: start(**LEARNING, **more)


@pytest.fixture
async def iriis(start_learning):
    return await start_learning()


@pytest.fixture
async def iriis_with_mail(start_with_mail, student):  # noqa: F811
    return await start_with_mail(**LEARNING)

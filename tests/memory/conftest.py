import pytest

from tests.memory.support import Student
from tests.receipts.conftest import mail, start_with_mail  # noqa: F401


@pytest.fixture
def student(model):
    return Student(model)


@pytest.fixture
def start_learning(start_with_mail, student):  # noqa: F811
    return lambda **more: start_with_mail(IRIIS_LEARNING="on", IRIIS_QUIET_SECONDS="0.01", **more)


@pytest.fixture
async def iriis(start_learning):
    return await start_learning()

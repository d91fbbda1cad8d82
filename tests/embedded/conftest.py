import pytest

from iriis.core.settings import Settings


@pytest.fixture
def settings(tmp_path):
    """A home that is deep, closed to others, and awkward to quote."""
    tmp_path.chmod(0o700)
    return Settings(home=tmp_path / ("deep" * 30) / 'Zoë\'s "home" ?#%41 $x')

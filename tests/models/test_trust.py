import pytest

from iriis.core.trust import usual_trust
from iriis.models.connections import Connections
from iriis.models.providers import local_endpoint


async def test_a_missing_certificate_file_does_not_bar_the_local_model(monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "gone.pem"))
    with pytest.raises(FileNotFoundError):
        await usual_trust()
    connections = Connections()
    assert await connections.open(local_endpoint("http://127.0.0.1:1"))
    await connections.close()

"""The hub's own client, against a server that refuses it in each of the hub's ways."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import pytest
from huggingface_hub import hf_hub_download

from iriis.cli.model_checks import check_detector
from iriis.core.settings import Settings
from iriis.embedded.download_failures import explain

REFUSALS = {
    "gated": (403, "GatedRepo"),
    "unknown": (404, "RepoNotFound"),
    "lacking": (404, "EntryNotFound"),
    "barred": (403, ""),
    "odd": (418, ""),
}


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        status, code = REFUSALS.get(self.path.split("/")[2], (404, ""))
        self.send_response(status)
        self.send_header("X-Error-Code", code)
        self.end_headers()

    do_GET = do_HEAD

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize(
    ("model", "cause", "remedy"),
    [
        ("gated", "the model hub restricts it", "Accept its terms"),
        ("unknown", "the model hub has no such model", "Check its name"),
        ("lacking", "the model has no file n.onnx", "Check its name"),
        ("barred", "the model hub refused it with status 403", "Check that no proxy"),
        ("odd", "the model hub answered with status 418", "Try again later"),
    ],
)
def test_each_refusal_has_its_own_cause_and_remedy(hub, tmp_path, model, cause, remedy):
    with pytest.raises(OSError) as caught:
        hf_hub_download(f"some/{model}", "n.onnx", local_dir=tmp_path, endpoint=hub, token=False)

    found = explain(caught.value)
    assert found[0] == cause
    assert found[1].startswith(remedy)


def test_a_hub_out_of_reach_is_blamed_on_the_connection():
    cause, remedy = explain(httpx2.ConnectError("refused"))
    assert cause == "the model hub cannot be reached: ConnectError: refused"
    assert remedy.startswith("Check the internet connection")


async def test_doctor_says_why_the_detector_is_missing(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", hub)
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    settings = Settings(home=tmp_path, cache=tmp_path, detector="some/unknown/n.onnx")

    finding = await check_detector(settings)

    assert finding.level == "fault"
    assert "(the model hub has no such model). Check its name." in finding.detail
    assert "set IRIIS_DETECTOR" in finding.detail

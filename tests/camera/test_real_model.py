"""A real vision model, through the socket, real perception and the look's workflow."""

import subprocess
import sys
from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image, ImageDraw

from iriis.core.settings import load_settings
from tests.camera.filming import filming

PACKAGES = ["torch==2.13.0", "transformers", "pillow"]


@pytest.fixture
def smolvlm():
    folder = load_settings().cache / "extras" / "smolvlm"
    python = folder / "bin" / "python"
    if not (folder / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PACKAGES], check=True)
        (folder / "installed").touch()
    command = [python, "-P", Path(__file__).with_name("smolvlm.py")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f"http://127.0.0.1:{int(server.stdout.readline())}/v1"
        finally:
            server.kill()


def ball(colour):
    picture, saved = Image.new("RGB", (640, 480), "white"), BytesIO()
    ImageDraw.Draw(picture).ellipse((170, 90, 470, 390), colour)
    picture.save(saved, "JPEG")
    return saved.getvalue()


@pytest.mark.slow
@pytest.mark.timeout(1800)
async def test_smolvlm_answers_from_the_picture(smolvlm, start):
    iriis = await start(OPENAI_BASE_URL=smolvlm, IRIIS_FIRST_TOKEN_SECONDS="300")
    for colour in ("red", "blue"):
        async with filming(iriis, ball(colour), conversation=colour) as camera:
            answer = await camera.ask("What color is the circle?")
        print(answer, camera.named("done"))
        assert colour in answer["say"].lower()

"""Uploads files and attaches them, as a client does."""

from io import BytesIO

from PIL import Image, ImageDraw, ImageFont


async def upload(iriis, name, content):
    data = content.encode() if isinstance(content, str) else content
    return (
        (await iriis.http.post("/api/files", files={"file": (name, data)}))
        .raise_for_status()
        .json()
    )


def ask(iriis, question, *files, **fields):
    return iriis.chat("\n".join([*(file["line"] for file in files), question]), **fields)


def asked(request):
    """The text and the image addresses of a model request's last user message."""
    content = [each for each in request["messages"] if each["role"] == "user"][-1]["content"]
    if isinstance(content, str):
        return content, []
    text = "".join(part.get("text", "") for part in content)
    return text, [part["image_url"]["url"] for part in content if "image_url" in part]


def offered(request):
    return {tool["function"]["name"] for tool in request.get("tools", [])}


def sign(words, format):
    picture, saved = Image.new("RGB", (640, 200), "white"), BytesIO()
    ImageDraw.Draw(picture).text((30, 60), words, "black", ImageFont.load_default(48))
    picture.save(saved, format)
    return saved.getvalue()

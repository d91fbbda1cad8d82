"""Samples the frames of a clip, and lays them out as a contact sheet."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream
from PIL import Image, ImageDraw, ImageFont

from iriis.core.errors import FileError
from iriis.vision.pictures import LONGEST_SIDE

MOST_FRAME_PIXELS = 8192 * 4352

# Only containers that hold their own data: playlists and scripts name other files and URLs.
_CONTAINERS = (
    "mov,matroska,avi,asf,flv,mpeg,mpegts,mpegvideo,h264,hevc,ivf,gif,ogg,"
    "mp3,aac,ac3,eac3,flac,wav,w64,aiff,caf,au,amr,ape,wv"
)
_OPTIONS = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "none"}
_DECODER_OPTIONS = {"max_pixels": str(MOST_FRAME_PIXELS)}
_EBML, _CLUSTER = b"\x1a\x45\xdf\xa3", b"\x1f\x43\xb6\x75"
_GAP = 6


@dataclass(frozen=True)
class Frame:
    seconds: float
    picture: Image.Image


@contextmanager
def open_clip(path: Path) -> Iterator[InputContainer]:
    """A recording, of sound or video. Nothing else is ever opened, whatever the file names."""
    with path.open("rb") as file:
        try:
            container = av.open(
                file,
                "r",
                options=_DECODER_OPTIONS,
                container_options=_OPTIONS,
                metadata_errors="replace",
            )
        except (av.FFmpegError, OSError):
            file.seek(0)
            raise FileError(_why_unreadable(file.read(1 << 20))) from None
        with container:
            yield container


def _why_unreadable(start: bytes) -> str:
    if not start:
        return "It is empty. Record or send it again."
    if start.lstrip(b"\xef\xbb\xbf \r\n").startswith((b"#EXTM3U", b"ffconcat", b"[playlist]")):
        return "It is a playlist, which only names other files. Send the recording itself."
    if start[4:8] == b"ftyp":
        return "It is cut short or damaged: its index is missing. Send the whole recording again."
    if _CLUSTER in start and not start.startswith(_EBML):
        return "It is WebM without its EBML header: the start was lost. Record it again."
    return (
        "It is cut short, lacks its header, or is not a recording in a known format. "
        "Send it again, as MP3 or MP4 if you can."
    )


def video_of(container: InputContainer) -> VideoStream | None:
    """Cover art is not video."""
    moving = (s for s in container.streams.video if not s.disposition & Disposition.attached_pic)
    return next(moving, None)


def sample(path: Path, count: int = 9, *, side: int = LONGEST_SIDE // 2) -> Iterator[Frame | None]:
    """Up to `count` upright frames, spread from the first to the very last. None is progress.

    Headers may lack the duration and the index, so the packets are listed first, which is quick.
    Then only those that lead from a keyframe to a wanted frame are decoded.
    """
    with open_clip(path) as container:
        if not (stream := video_of(container)) or not stream.codec_context:
            return
        if stream.width * stream.height > MOST_FRAME_PIXELS:
            raise FileError("Its frames are larger than 8K. Send a smaller copy.")
        times, keyframes = [], {}
        for place, (time, packet) in enumerate(_packets(container, stream)):
            if packet.is_keyframe:
                keyframes[time] = place
            if not packet.is_discard:
                times.append(time)
    if not times:
        return
    times.sort()
    keys = sorted(keyframes)
    wanted = _spread(times, keys, count)
    starts = [keyframes[keys[at - 1]] if (at := bisect_right(keys, t)) else 0 for t in wanted]
    with open_clip(path) as container:
        stream = video_of(container)
        assert stream
        assert stream.time_base
        for frame in _decode(container, stream, list(zip(starts, wanted, strict=True))):
            if frame is None:
                yield None
            else:
                seconds = float(max(0, (frame.pts or 0) - times[0]) * stream.time_base)
                yield Frame(seconds, _picture(frame, stream, side))


def _packets(
    container: InputContainer, stream: VideoStream
) -> Iterator[tuple[int, "av.Packet[VideoStream]"]]:
    """Each with its time, up to the end or to where the file breaks off."""
    step = round(1 / ((stream.guessed_rate or 25) * (stream.time_base or 1)))
    time = -step
    with suppress(av.FFmpegError):
        for packet in container.demux(stream):
            if packet.size:
                if packet.pts is None:
                    packet.pts = time + step if packet.dts is None else packet.dts
                time = packet.pts
                yield time, packet


def _spread(times: list[int], keys: list[int], count: int) -> list[int]:
    if len(times) <= count or count < 2:
        return sorted(set(times[-count:]))
    step = (times[-1] - times[0]) / (count - 1)
    wanted = {times[0], times[-1]}
    for at in range(1, count - 1):
        ideal = times[0] + at * step
        key = _nearest(keys or times, ideal)  # Far cheaper to decode than any other frame.
        wanted.add(key if abs(key - ideal) <= step / 4 else _nearest(times, ideal))
    if len(wanted) < count * 2 / 3:  # A screen recording has frames only where something moves.
        wanted = {times[at * (len(times) - 1) // (count - 1)] for at in range(count)}
    return sorted(wanted)


def _nearest(times: list[int], ideal: float) -> int:
    at = bisect_right(times, ideal)
    return min(times[max(0, at - 1) : at + 1], key=lambda time: abs(time - ideal))


def _decode(
    container: InputContainer, stream: VideoStream, wanted: list[tuple[int, int]]
) -> Iterator[av.VideoFrame | None]:
    """`wanted` has the place of the packet to start from, and the time of the frame."""
    decoder = stream.codec_context
    decoder.thread_type = "AUTO"
    decoder.thread_count = 2

    def decoded() -> Iterator[av.VideoFrame]:
        is_running = False
        for place, (_, packet) in enumerate(_packets(container, stream)):
            if place >= wanted[0][0]:
                is_running = True
                with suppress(av.FFmpegError):
                    yield from decoder.decode(packet)
            elif is_running:
                is_running = False
                decoder.flush_buffers()
        with suppress(av.FFmpegError):
            yield from decoder.decode(None)

    unshown = None
    for number, frame in enumerate(decoded()):
        unshown = frame
        # The last is whichever comes out last: a file that breaks off has lost its final packet.
        if len(wanted) > 1 and (frame.pts or 0) >= wanted[0][1]:
            del wanted[0]
            unshown = None
            yield frame
        elif number % 50 == 0:
            yield None
    if unshown:
        yield unshown


def _picture(frame: av.VideoFrame, stream: VideoStream, side: int) -> Image.Image:
    width = frame.width * float(stream.sample_aspect_ratio or 1)
    scale = min(1, side / max(width, frame.height))
    picture: Image.Image = frame.to_image(  # type: ignore[no-untyped-call]
        width=max(1, round(width * scale)),
        height=max(1, round(frame.height * scale)),
        interpolation="AREA",
    )
    return picture.rotate(frame.rotation, expand=True)


def contact_sheet(frames: list[Frame]) -> Image.Image:
    """In rows, with the time under each frame, where it hides nothing."""
    width, height = frames[0].picture.size
    label = 34

    def scale_with(columns: int) -> float:
        rows = math.ceil(len(frames) / columns)
        across, down = (LONGEST_SIDE - _GAP) / columns, (LONGEST_SIDE - _GAP) / rows
        return min((across - _GAP) / width, (down - _GAP - label) / height)

    columns = max(range(1, len(frames) + 1), key=scale_with)
    square = math.ceil(math.sqrt(len(frames)))
    columns = square if scale_with(square) > 0.8 * scale_with(columns) else columns
    scale = min(scale_with(columns), max(1, 320 / max(width, height)))
    size = max(1, int(width * scale)), max(1, int(height * scale))
    across, down = max(size[0], 130) + _GAP, size[1] + label + _GAP
    rows = math.ceil(len(frames) / columns)
    sheet = Image.new("RGB", (columns * across + _GAP, rows * down + _GAP), "#202020")
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(26)
    for at, (frame, stamp) in enumerate(zip(frames, stamps(frames), strict=True)):
        x, y = _GAP + at % columns * across, _GAP + at // columns * down
        picture = frame.picture
        # A recording changes its shape when the phone is turned.
        fit = min(size[0] / picture.width, size[1] / picture.height)
        fitted = max(1, round(picture.width * fit)), max(1, round(picture.height * fit))
        sheet.paste(picture.resize(fitted, Image.Resampling.LANCZOS), (x, y))
        draw.text((x + 4, y + size[1] + 1), stamp, "white", font)
    return sheet


def stamps(frames: list[Frame]) -> list[str]:
    """With as many decimals as it takes to tell the frames apart."""
    for decimals in range(0 if frames[-1].seconds >= 60 else 1, 4):
        found = [clock(frame.seconds, decimals) for frame in frames]
        if len(set(found)) == len(found):
            break
    return found


def clock(seconds: float, decimals: int = 0) -> str:
    minutes, rest = divmod(round(seconds, decimals), 60)
    hours, minutes = divmod(int(minutes), 60)
    start = f"{hours}:{minutes:02}" if hours else str(minutes)
    return f"{start}:{rest:0{3 + decimals if decimals else 2}.{decimals}f}"

"""Audio and video: the duration, a contact sheet, and the sound, ready to be transcribed."""

from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from itertools import groupby
from pathlib import Path

import av
from av.audio.stream import AudioStream
from av.container import InputContainer

from iriis.core.errors import FileError
from iriis.files.pieces import Picture, Piece, Sound, Source, Text
from iriis.vision.clips import Frame, clock, contact_sheet, open_clip, sample, stamps, video_of
from iriis.vision.pictures import as_jpeg

RATE = 16_000
MOST_SECONDS = 4 * 3600

_BYTES_A_SECOND = 2 * RATE
_UNDECODABLE = (
    "Nothing in it can be played: it is empty, cut short, copy-protected or in an unknown codec. "
    "Send it again, as MP3 or MP4 if you can."
)


def read(source: Source) -> Iterator[Piece]:
    with open_clip(source.path) as container:
        has_video, has_sound = bool(video_of(container)), bool(container.streams.audio)
        promised = (container.duration or 0) / av.time_base

    frames: list[Frame] = []
    for frame in sample(source.path) if has_video else ():
        if frame:
            frames.append(frame)
        yield Text("")
    sound = source.scratch / "sound.pcm"
    is_cut = yield from _save_sound(source.path, sound)
    heard = sound.stat().st_size / _BYTES_A_SECOND
    if not frames and not heard:
        raise FileError(_UNDECODABLE)

    seconds = max(heard, frames[-1].seconds if frames else 0)
    is_short = not is_cut and promised > seconds * 1.1 + 2
    length = _length(seconds if is_short else max(seconds, promised))
    if is_cut and promised <= seconds:
        length = f"more than {length}"
    notes = [f"{'A video' if frames else 'A recording'} of {length}."]
    if is_short:
        notes.append(f"Its header gives {_length(promised)}, so it seems to be cut short.")
    if frames:
        notes.append(f"The picture shows its frames at {', '.join(stamps(frames))} (the last).")
    elif has_video:
        notes.append("Its video could not be decoded.")
    if is_cut:
        notes.append(f"Only the first {_length(heard)} of its sound is used.")
    elif not heard:
        notes.append("Its sound could not be decoded." if has_sound else "It has no sound.")
    yield Text(" ".join(notes))
    if frames:
        sheet = source.scratch / "sheet.jpg"
        sheet.write_bytes(as_jpeg(contact_sheet(frames)))
        yield Picture(sheet)
    if heard:
        yield Sound(sound)


def pcm16(path: Path) -> Generator[bytes, None, None]:
    """The sound of a recording as mono PCM16 at 16 kHz, in short pieces; none if it has none."""
    with open_clip(path) as container:
        best = container.streams.best("audio")
        streams = [s for s in container.streams.audio if s.codec_context]
        if not streams:
            return
        stream = next((each for each in streams if each is best), streams[0])
        # Recordings that were joined end to end change their format on the way.
        for _, frames in groupby(_frames(container, stream), key=_format):
            resampler = av.AudioResampler("s16", "mono", RATE)
            for frame in frames:
                frame.pts = None
                yield _samples(resampler.resample(frame))
            yield _samples(resampler.resample(None))


def _frames(container: InputContainer, stream: AudioStream) -> Iterator[av.AudioFrame]:
    """Past any damaged packet, up to the end or to where the file breaks off."""
    with suppress(av.FFmpegError):
        for packet in container.demux(stream):
            with suppress(av.FFmpegError):
                yield from stream.decode(packet)


def _format(frame: av.AudioFrame) -> tuple[str, str, int]:
    return frame.format.name, frame.layout.name, frame.sample_rate


def _samples(frames: list[av.AudioFrame]) -> bytes:
    return b"".join(bytes(frame.planes[0])[: 2 * frame.samples] for frame in frames)


def _save_sound(path: Path, sound: Path) -> Generator[Text, None, bool]:
    """True if there was more than is kept."""
    room = MOST_SECONDS * _BYTES_A_SECOND
    with sound.open("wb") as file, closing(pcm16(path)) as pieces:
        for number, piece in enumerate(pieces):
            file.write(piece[:room])
            if (room := room - len(piece)) < 0:
                return True
            if number % 2000 == 1999:
                yield Text("")
    return False


def _length(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} seconds"
    return f"{clock(seconds)} {'minutes' if round(seconds) < 3600 else 'hours'}"

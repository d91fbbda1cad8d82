import io
import socket

import av
import numpy as np
import pytest
from av.stream import Disposition
from PIL import Image

from iriis.core.errors import FileError
from iriis.files.pieces import Picture, Sound, Text
from iriis.files.readers import media
from iriis.vision.clips import Frame, clock, contact_sheet, sample
from tests.files.pages import pieces_of, words_of

CODECS = {
    "mp4": ("libx264", "aac"),
    "webm": ("libvpx", "libopus"),
    "avi": ("mpeg4", "libmp3lame"),
    "mpegts": ("libx264", "aac"),
    "mp3": ("mjpeg", "libmp3lame"),
    "ogg": (None, "libopus"),
    "wav": (None, "pcm_s16le"),
    "flac": (None, "flac"),
}


def recording(kind, *, frames=0, seconds=0, gop=12, rotation=0, options=None):
    """Ten frames a second, whose eight stripes spell their number, and a tone of 440 Hz."""
    file = io.BytesIO()
    with av.open(file, "w", kind, options=options) as container:
        if frames:
            video = container.add_stream(CODECS[kind][0], 10, width=128, height=64)
            video.codec_context.gop_size = gop
            video.codec_context.thread_count = 1
            video.set_display_rotation(rotation) if rotation else None
            if kind == "mp3":
                video.pix_fmt, video.disposition = "yuvj420p", Disposition.attached_pic
        if seconds:
            audio = container.add_stream(CODECS[kind][1], 48_000)
            tone = np.sin(np.arange(48_000 * seconds, dtype="f") * (2 * np.pi * 440 / 48_000)) / 2
            sound = av.AudioFrame.from_ndarray(np.stack([tone, tone]), "fltp", "stereo")
            sound.sample_rate, sound.pts = 48_000, 0
        for number in range(frames):
            stripes = np.tile(np.unpackbits(np.uint8(number)).repeat(16) * 255, (64, 1))
            container.mux(video.encode(av.VideoFrame.from_ndarray(stripes, "gray")))
        container.mux(video.encode() if frames else [])
        container.mux(audio.encode(sound) + audio.encode() if seconds else [])
    return file.getvalue()


def number_on(picture):
    return int(np.packbits(np.array(picture)[32, 8::16, 0] > 127)[0])


def frames_of(folder, content):
    (folder / "clip").write_bytes(content)
    return [frame for frame in sample(folder / "clip") if frame]


@pytest.mark.parametrize(
    ("kind", "made"),
    [
        ("mp4", {}),
        ("mp4", {"options": {"movflags": "frag_keyframe+empty_moov"}}),
        ("webm", {"options": {"live": "1"}, "gop": 1000}),
        ("avi", {}),
        ("mpegts", {}),
    ],
)
def test_frames_are_spread_to_the_very_last_and_rightly_timed(tmp_path, kind, made):
    frames = frames_of(tmp_path, recording(kind, frames=100, **made))
    numbers = [number_on(frame.picture) for frame in frames]
    assert numbers == pytest.approx(np.linspace(0, 99, 9), abs=4)
    assert numbers[-1] == 99
    assert [round(frame.seconds * 10) for frame in frames] == numbers


@pytest.mark.parametrize("count", [1, 4])
def test_a_short_clip_shows_every_frame(tmp_path, count):
    frames = frames_of(tmp_path, recording("mp4", frames=count))
    assert [number_on(frame.picture) for frame in frames] == list(range(count))


def test_phone_video_is_upright(tmp_path):
    last = frames_of(tmp_path, recording("mp4", frames=4, rotation=-90))[-1].picture
    assert number_on(last.rotate(90, expand=True)) == 3


def test_the_times_on_a_sheet_are_legible():
    from iriis.vision.ocr import page_reader

    sheet = contact_sheet([Frame(at, Image.new("RGB", (160, 40), "teal")) for at in (0, 3725)])
    assert [line.text for line in page_reader().lines(sheet)] == ["0:00", "1:02:05"]


def test_a_time_rounds_up_into_the_next_minute():
    assert (clock(59.97, 1), clock(3599.6)) == ("1:00.0", "1:00:00")


def test_a_video_gives_its_duration_a_sheet_and_its_sound(tmp_path):
    content = recording("webm", frames=20, seconds=2, options={"live": "1"})
    text, sheet, sound = [p for p in pieces_of(media, tmp_path, content) if p != Text("")]
    assert text.text.startswith("A video of 2.0 seconds.")
    assert text.text.endswith("0:01.9 (the last).")
    assert (type(sheet), type(sound)) == (Picture, Sound)
    assert Image.open(sheet.path).format == "JPEG"


def test_a_silent_video_says_so(tmp_path):
    pieces = pieces_of(media, tmp_path, recording("mp4", frames=3))
    assert words_of(pieces).endswith("It has no sound.")
    assert isinstance(pieces[-1], Picture)


@pytest.mark.parametrize("kind", ["mp3", "mp4", "ogg", "wav", "flac"])
def test_sound_becomes_mono_at_16_khz_and_cover_art_is_not_video(tmp_path, kind):
    text, sound = pieces_of(media, tmp_path, recording(kind, seconds=1, frames=kind == "mp3"))
    assert text.text == "A recording of 1.0 seconds."
    samples = np.fromfile(sound.path, "<i2")
    assert len(samples) == pytest.approx(16_000, abs=500)
    assert np.abs(np.fft.rfft(samples, 16_000)).argmax() == 440


def test_a_long_recording_is_cut_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(media, "MOST_SECONDS", 1)
    text, sound = pieces_of(media, tmp_path, recording("wav", seconds=3))
    assert (
        text.text == "A recording of 3.0 seconds. Only the first 1.0 seconds of its sound is used."
    )
    assert sound.path.stat().st_size == 32_000


def test_a_truncated_video_gives_what_is_left_and_says_so(tmp_path):
    whole = recording("webm", frames=100)
    pieces = pieces_of(media, tmp_path, whole[: len(whole) // 2])
    assert "gives 10.0 seconds, so it seems to be cut short" in words_of(pieces)
    assert isinstance(pieces[-1], Picture)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (bytes, "empty"),
        (lambda: recording("webm", frames=20)[200:], "without its EBML header"),
        (lambda: recording("mp4", frames=20)[:900], "index is missing"),
        (lambda: recording("wav", seconds=1)[:78], "Nothing in it can be played"),
        (lambda: b"just some words" * 20, "not a recording"),
    ],
)
def test_an_unreadable_recording_names_the_cause(tmp_path, make, cause):
    with pytest.raises(FileError, match=cause):
        pieces_of(media, tmp_path, make())


def test_what_a_playlist_names_is_never_opened(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.wav").write_bytes(recording("wav", seconds=1))
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        for playlist in (
            "ffconcat version 1.0\nfile other.wav\n",
            f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n",
        ):
            with pytest.raises(FileError, match="playlist"):
                pieces_of(media, tmp_path, playlist.encode())
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()

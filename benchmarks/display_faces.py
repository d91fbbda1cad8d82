"""Draws seeded photos of seven-segment displays, and of the same devices with printed numbers."""

import io
import random
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

LIT = ["abcdef", "bc", "abdeg", "abcdg", "bcfg", "acdfg", "acdefg", "abc", "abcdefg", "abcdfg"]
WORDS = ["POWER", "HOLD", "AUTO RANGE", "Model 2840", "MAX 5000 g", "230V 50Hz", "SET", "TARE"]
WORDS += ["No. 80615", "Total", "CAT III 600V", "Made in Italy", "1000 imp/kWh", "200", "MODE"]
LCDS = [(150, 165, 140), (185, 190, 180), (120, 130, 115), (110, 170, 240), (240, 160, 60)]
LEDS = [
    (255, 35, 25),
    (255, 60, 30),
    (60, 255, 70),
    (70, 130, 255),
    (255, 180, 40),
    (235, 245, 255),
]
TALL = 100  # A digit, before the photo is taken.


@dataclass(frozen=True)
class Style:
    width: float
    stroke: float
    gap: float
    slant: float
    space: float
    ends: str
    lit: dict[str, str]


def display(seed: int) -> tuple[Image.Image, str]:
    """A photo, and what its display reads."""
    rng = random.Random(seed)
    reading = _reading(rng)
    return _photo(rng, *_device(rng, _window(rng, *_segments(rng, reading)))), reading


def window(reading: str, seed: int) -> Image.Image:
    """A close and square-on view of a display with this reading."""
    rng = random.Random(seed)
    pixels = _window(rng, *_segments(rng, reading)).astype(np.uint8)
    return Image.fromarray(np.pad(pixels, ((20, 20), (20, 20), (0, 0)), constant_values=90))


def printed(seed: int) -> Image.Image:
    """A photo with a large printed number where the display would be."""
    rng = random.Random(seed)
    reading = _reading(rng)
    ink = np.zeros((2 * TALL, 100 * len(reading) + 120), np.uint8)
    font = cv2.FontFace(rng.choice(["sans", "italic", "uni"]))
    cv2.putText(ink, reading, (40, 150), (255,), font, 130, rng.choice([300, 400, 600, 800]))
    ink = cv2.resize(ink, None, fx=rng.uniform(0.65, 1), fy=1)
    return _photo(rng, *_device(rng, _window(rng, ink, np.zeros_like(ink))))


def distorted(picture: Image.Image, seed: int) -> Image.Image:
    """The same scene from elsewhere, through a worse camera."""
    rng = random.Random(seed)
    return _photo(rng, np.asarray(picture.convert("RGB")), (0.65, 1))


def _reading(rng: random.Random) -> str:
    if rng.random() < 0.1:
        return rng.choice(["0", "5", "0.0", "0.00", "0.000", "10.0", "100", "11:11", "88.8"])
    if rng.random() < 0.12:
        return f"{rng.randrange(24):0{rng.choice([1, 2])}}:{rng.randrange(60):02}"
    count = rng.choice([2, 3, 3, 3, 4, 4, 4, 5, 6, 7, 8])
    digits = "".join(rng.choices("001123456789", k=count))
    if rng.random() < 0.65:
        point = max(count - rng.choice([1, 1, 2, 2, 3]), 1)
        digits = f"{digits[:point]}.{digits[point:]}"
    return "-" * (rng.random() < 0.12) + digits


def _style(rng: random.Random) -> Style:
    lit = dict(zip("0123456789", LIT, strict=True)) | {"-": "g", " ": "", "C": "adef"}
    if rng.random() < 0.3:
        lit["7"] = "abcf"
    if rng.random() < 0.12:
        lit |= {"6": "cdefg", "9": "abcfg"}
    width = rng.uniform(40, 62)
    stroke = min(rng.uniform(7, 18), 0.3 * width)
    slant = rng.choice([0, rng.uniform(0.05, 0.2), rng.uniform(0.05, 0.2)])
    ends = rng.choice(["pointed", "pointed", "mitred", "mitred", "round"])
    return Style(width, stroke, rng.uniform(-1.5, 3), slant, stroke + rng.uniform(2, 18), ends, lit)


def _digit(ink: np.ndarray, style: Style, lit: str, left: float, base: float, size: float) -> None:
    half, w = style.stroke / 2, style.width
    x0, x1, y0, y1, y2 = half, w - half, half, TALL / 2, TALL - half
    ends = [(x0, y0, x1, y0), (x1, y0, x1, y1), (x1, y1, x1, y2), (x1, y2, x0, y2)]
    ends += [(x0, y2, x0, y1), (x0, y1, x0, y0), (x0, y1, x1, y1)]
    for name in lit:
        ax, ay, bx, by = ends["abcdefg".index(name)]
        a, b = complex(ax, ay), complex(bx, by)
        along = (b - a) / abs(b - a)
        a, b, on, inward = (
            a + along * style.gap,
            b - along * style.gap,
            along * half,
            along * half * 1j,
        )
        shape = [a, a + on - inward, b - on - inward, b, b - on + inward, a + on + inward]
        if style.ends == "mitred" and name != "g":
            shape[1] = shape[1] if ay == y1 else a - 0.6 * on - inward
            shape[2] = shape[2] if by == y1 else b + 0.6 * on - inward
        elif style.ends == "round":
            arc = np.exp(1j * np.linspace(-np.pi / 2, np.pi / 2, 7))
            shape = [*(a + 1.2 * on - on * arc), *(b - 1.2 * on + on * arc)]
        points = [
            (left + size * (p.real + style.slant * (TALL - p.imag)), base + size * (p.imag - TALL))
            for p in shape
        ]
        cv2.fillPoly(ink, [np.round(np.array(points) * 8).astype(np.int32)], (255,), cv2.LINE_AA, 3)


def _segments(rng: random.Random, reading: str) -> tuple[np.ndarray, np.ndarray]:
    """What is lit in the window, and every segment that could be."""
    style, lit, ghosts = _style(rng), *np.zeros((2, 330, 1400), np.uint8)
    above = rng.choice([rng.randint(10, 30), rng.randint(35, 60)])
    x, base, size, dot = rng.uniform(12, 50), above + TALL, 1.0, round(style.stroke * 0.55)
    small = rng.random() < 0.25 and reading[-2:-1] == "."
    for character in " " * rng.choice([0, 0, 0, 1, 2]) + reading:
        if character == ".":
            centre = (round(x - style.space / 2), base - dot + rng.choice([0, 0, 4]))
            cv2.circle(lit, centre, dot, (255,), -1, cv2.LINE_AA)
            size = rng.uniform(0.55, 0.78) if small else 1
        elif character == ":":
            for up in (30, 70):
                centre = (round(x + 8 - style.space / 2 + style.slant * up), base - up)
                cv2.circle(lit, centre, dot, (255,), -1, cv2.LINE_AA)
            x += 16
        else:
            _digit(lit, style, style.lit[character], x, base, size)
            _digit(ghosts, style, "abcdefg", x, base, size)
            x += size * (style.width + style.space)
    if rng.random() < 0.45:
        unit = rng.choice(["V", "kg", "kWh", "°C", "mA", "%", "g", "L", "PM"])
        x = _write(lit, unit, x + 12, base - rng.choice([0, 62]), rng.randint(26, 46), (255,))
    if above > 34:
        _write(lit, rng.choice(WORDS), rng.uniform(10, x / 2), above - 10, 22, (255,))
    below = rng.randint(10, 35)
    if rng.random() < 0.15:
        below += 65
        for i in range(min(3, int(x // 50))):
            _digit(lit, style, rng.choice(LIT), 20 + i * 42, base + 64, 0.45)
    area = np.s_[: base + below, : round(x + rng.uniform(15, 50))]
    return lit[area], ghosts[area]


def _write(page: np.ndarray, text: str, x: float, y: float, size: int, colour: tuple) -> int:
    return cv2.putText(page, text, (int(x), int(y)), colour, cv2.FontFace("sans"), size, 500)[0][0]


def _window(rng: random.Random, lit: np.ndarray, ghosts: np.ndarray) -> np.ndarray:
    on, off = lit[..., None] / np.float32(255), ghosts[..., None] / np.float32(255)
    off = np.maximum(off - on, 0) * rng.choice([0, rng.uniform(0.03, 0.12), rng.uniform(0.1, 0.26)])
    if rng.random() < 0.6:
        # Segments float above the reflector, and the bezel shades the top.
        shadow = cv2.blur(np.roll(on, (rng.randint(0, 5), rng.randint(-4, 4)), (0, 1)), (5, 5))
        dark = np.maximum(on + off, shadow[..., None] * rng.uniform(0, 0.3))
        window = np.array(rng.choice(LCDS), np.float32) * (1 - dark * rng.uniform(0.4, 0.92))
        window[: rng.randint(1, 16)] *= rng.uniform(0.45, 0.9)
        window[:, : rng.randint(1, 12)] *= rng.uniform(0.45, 0.9)
    else:
        bloom = cv2.GaussianBlur(on, (0, 0), rng.uniform(3, 11))[..., None] * rng.uniform(0, 0.9)
        colour = np.array(rng.choice(LEDS), np.float32)
        window = rng.uniform(5, 50) + colour * (on * rng.uniform(0.6, 1.2) + bloom + 0.4 * off)
        window += 120 * off + on * rng.choice([0, 0, 120])
    return np.clip(window + _patch(rng, lit.shape) * rng.choice([0, 40, 100]), 0, 255)


def _device(rng: random.Random, window: np.ndarray) -> tuple[np.ndarray, tuple[float, float]]:
    """The window in its housing, and the shares of the frame that this may fill."""
    close = rng.random() < 0.2
    rim, side = rng.randint(2, 22), rng.randint(0, 15) if close else rng.randint(20, 130)
    above, below = (side, side) if close else (rng.randint(50, 130), rng.randint(70, 380))
    body = rng.choice(
        [(225, 225, 220), (40, 42, 45), (230, 190, 40), (150, 152, 158), (170, 40, 35)]
    )
    bezel = rng.choice([(20, 20, 22), (70, 70, 70), (200, 200, 200), body])
    face = cv2.copyMakeBorder(window.astype(np.uint8), *[rim] * 4, cv2.BORDER_CONSTANT, value=bezel)
    face = cv2.copyMakeBorder(face, above, below, side, side, cv2.BORDER_CONSTANT, value=body)
    if close:
        return face, (0.85, 1)
    rows, columns = face.shape[:2]
    colour = (20, 20, 20) if sum(body) > 350 else (235, 235, 235)
    _write(
        face,
        rng.choice(WORDS),
        rng.uniform(5, columns / 2),
        above - 14,
        rng.randint(20, 44),
        colour,
    )
    for y in range(rows - below + 55, rows - 10, 85):
        x = rng.randint(10, 60)
        keys = rng.random() < 0.4
        while x < columns - 80:
            if keys:
                cv2.rectangle(face, (x - 16, y - 42), (x + 44, y + 12), colour, 2)
            text = str(rng.randrange(10)) if keys else rng.choice(WORDS)
            x = _write(face, text, x, y, rng.randint(20, 44), colour) + 60
    return face, (0.3, 1)


def _patch(rng: random.Random, shape: tuple[int, ...]) -> np.ndarray:
    """A blotch of light or shade with a soft or a hard edge, from 0 to 1."""
    coarse = np.random.default_rng(rng.getrandbits(32)).random((3, 4), np.float32)
    smooth = cv2.resize(coarse, shape[1::-1], interpolation=cv2.INTER_CUBIC)
    return np.clip((smooth - 0.55) * rng.choice([2, 3, 15]), 0, 1)[..., None]


def _photo(rng: random.Random, face: np.ndarray, fill: tuple[float, float]) -> Image.Image:
    noise = np.random.default_rng(rng.getrandbits(32))
    size = rng.choice([(800, 600), (640, 480), (600, 800)])
    scene = cv2.resize(noise.integers(30, 210, (3, 4, 3), np.uint8), size)
    for _ in range(rng.randint(0, 14)):
        a, b = noise.integers(0, 800, (2, 2)).tolist()
        draw = rng.choice([cv2.line, cv2.rectangle])
        draw(scene, a, b, noise.integers(0, 255, 3).tolist(), rng.randint(1, 14))
    zoom = rng.uniform(*fill) * min(size[0] / face.shape[1], size[1] / face.shape[0])
    face = cv2.resize(face, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    rows, columns = face.shape[:2]
    corners = np.array([0, columns, complex(columns, rows), rows * 1j])
    seen = (corners - corners.mean()) * np.exp(1j * rng.gauss(0, 0.11))
    seen /= (
        1 + rng.uniform(-0.3, 0.3) * seen.real / columns + rng.uniform(-0.2, 0.2) * seen.imag / rows
    )
    seen = seen.real * rng.uniform(0.8, 1) + 1j * seen.imag * rng.uniform(0.85, 1)
    points = np.c_[seen.real, seen.imag]
    points *= min(1, *(size / np.ptp(points, axis=0)))
    points += noise.random(2) * (size - np.ptp(points, axis=0)) - points.min(axis=0)
    flat = np.c_[corners.real, corners.imag]
    change = cv2.getPerspectiveTransform(flat.astype(np.float32), points.astype(np.float32))
    cv2.warpPerspective(face, change, size, scene, borderMode=cv2.BORDER_TRANSPARENT)
    light = scene * (1 - _patch(rng, scene.shape) * rng.uniform(0, 0.55)) * rng.uniform(0.65, 1.15)
    light = cv2.GaussianBlur(light, (0, 0), rng.uniform(0.4, 1.3) * max(1, zoom))
    light = cv2.blur(light, rng.choice([(1, 1), (1, 1), (1, 1), (4, 1), (1, 4)]))
    light += noise.standard_normal(light.shape, np.float32) * rng.uniform(1, 8)
    turns = rng.choices(range(4), [76, 8, 8, 8])[0]
    file = io.BytesIO()
    picture = Image.fromarray(np.rot90(np.clip(light, 0, 255).astype(np.uint8), turns))
    picture.save(file, "JPEG", quality=rng.randint(35, 90))
    return Image.open(file).convert("RGB")

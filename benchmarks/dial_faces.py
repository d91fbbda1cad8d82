"""Draws varied dials with known readings, and photographs them badly. A seed fixes each one."""

import io
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from iriis.core.sight import Scale

SIDE, RADIUS = 900, 330
# First value, step between numbers, number of steps.
SCALES = [
    *[(0, 1, 6), (0, 2, 5), (0, 2, 8), (0, 1, 8), (0, 5, 5), (0, 10, 6), (0, 10, 10), (0, 20, 8)],
    *[(0, 20, 11), (0, 50, 6), (0, 100, 4), (0, 200, 8), (0, 500, 6), (0, 1000, 5), (0, 5, 3)],
    *[(0, 0.2, 5), (0, 0.5, 5), (0, 0.1, 6), (-1, 0.2, 5), (-1, 1, 6), (-30, 10, 8), (-20, 20, 7)],
    *[(-50, 25, 4), (960, 10, 10), (50, 50, 9), (28, 1, 3)],
]
LOGOS = ["EN 837-1", "CL 1.6", "MADE IN ITALY", "No. 4471", "316 SS", "2.5", "NORTHWORKS", "100"]
RED = (200, 35, 30)


@dataclass(frozen=True)
class Case:
    picture: Image.Image
    value: float
    scale: Scale


def ray(degrees):
    return np.exp(1j * np.radians(degrees))


@cache
def font_files():
    """The machine's own, so figures differ a little from one machine to the next."""
    found = sorted(Path("/usr/share/fonts").rglob("*.[ot]tf"))
    families = ("DejaVu", "Liberation", "Inter-")
    return [f for f in found if f.name.startswith(families) and "Math" not in f.name]


class Canvas:
    """Places are complex numbers, in radii from the pivot."""

    def __init__(self, font=None):
        self.picture = Image.new("RGBA", (SIDE, SIDE))
        self.draw = ImageDraw.Draw(self.picture)
        self.font = font

    def xy(self, *points):
        return [(SIDE / 2 + p.real * RADIUS, SIDE / 2 + p.imag * RADIUS) for p in points]

    def disc(self, place, radius, colour):
        self.draw.circle(self.xy(place)[0], radius * RADIUS, colour)

    def shape(self, points, colour):
        self.draw.polygon(self.xy(*points), colour)

    def band(self, start, end, inner, outer, colour):
        arc = ray(np.linspace(start, end, 90))
        self.shape([*arc * inner, *arc[::-1] * outer], colour)

    def tick(self, angle, inner, outer, width, colour):
        side = 0.5j * width
        corners = np.array([inner - side, outer - side, outer + side, inner + side])
        self.shape(corners * ray(angle), colour)

    def write(self, text, place, size, colour, slant=0, narrow=1):
        size = round(size * RADIUS)
        font = ImageFont.truetype(self.font, size) if self.font else ImageFont.load_default(size)
        mask = Image.new("L", (round(font.getlength(text)) + size, 2 * size))
        ImageDraw.Draw(mask).text((mask.width / 2, size), text, 255, font, "mm")
        mask = mask.resize((round(mask.width * narrow), mask.height))
        mask = mask.rotate(-slant, Image.Resampling.BICUBIC, expand=True)
        x, y = self.xy(place)[0]
        self.picture.paste(colour, (round(x - mask.width / 2), round(y - mask.height / 2)), mask)


def draw_scale(canvas, random, marks, angle_of, base, way, ink):
    """Ticks stand on the circle `base`, with their numbers inside it (`way` -1) or outside."""
    first, step, count = marks
    sweep = abs(angle_of(first + step * count) - angle_of(first))
    parts = random.choice([n for n in (1, 2, 4, 5, 10, 20) if 1.7 < sweep / count / n < 25] or [5])
    short, width = random.uniform(0.04, 0.08), random.triangular(0.005, 0.025, 0.008)
    long, bold = short * random.uniform(1.3, 2), width * random.uniform(1, 2.8)
    if random.random() < 0.5:
        canvas.band(angle_of(first), angle_of(first + step * count), base, base + 0.008, ink)
    for index in range(count * parts + 1):
        length = long if index % parts == 0 else short * (1.3 if 2 * index % parts == 0 else 1)
        angle = angle_of(first + step * index / parts)
        canvas.tick(angle, base, base + way * length, width if index % parts else bold, ink)
    texts = [f"{round(first + step * index, 3):g}" for index in range(count + (sweep < 355))]
    follows, narrow = random.random() < 0.3, random.uniform(0.7, 1)
    room = np.radians(sweep / count) * (base + way * 0.25) / max(map(len, texts)) * 1.25
    size = min(random.uniform(0.11, 0.19), room)
    for index, text in enumerate(texts):
        angle = angle_of(first + step * index)
        wide = 0 if follows else abs(ray(angle).real) * (len(text) * narrow * 0.3 - 0.35)
        place = (base + way * (long + 0.03 + size * (0.42 + wide))) * ray(angle)
        canvas.write(text, place, size, ink, angle + 90 if follows else 0, narrow)


def draw_needle(canvas, random, angle, length, colour, has_tail):
    root = random.uniform(0.005, 0.05)
    point = random.choice([0.003, 0.005, min(root, 0.012)])
    tail = random.uniform(0.1, 0.6) * has_tail
    fat = root * random.uniform(1, 2.2)
    half = np.array([-tail + 1j * fat, 1j * root, length + 1j * point])
    outline = np.array([*half, *half[::-1].conj()]) * ray(angle)
    shadow = random.uniform(0, 0.04) * ray(random.uniform(0, 360))
    ImageDraw.Draw(shade := Image.new("L", (SIDE, SIDE))).polygon(canvas.xy(*outline + shadow), 45)
    canvas.picture.paste((0, 0, 0, 255), mask=shade)
    pivot = random.uniform(0, 0.035) * ray(random.uniform(0, 360))  # Parallax.
    canvas.shape(outline + pivot, colour)
    if has_tail and random.random() < 0.3:
        canvas.disc(pivot - tail * ray(angle), random.uniform(0.04, 0.08), colour)
    if random.random() < 0.12:
        canvas.shape(np.array([0.6 - 0.045j, 0.78, 0.6 + 0.045j]) * ray(angle) + pivot, colour)
    canvas.disc(
        pivot, random.triangular(0.05, 0.38, 0.06), random.choice([colour, (30,) * 3, (170,) * 3])
    )
    canvas.disc(pivot, 0.025, (190, 170, 110))


def draw_dial(seed):
    """Head on, with a clear background."""
    random = Random(seed)
    canvas = Canvas(random.choice(font_files() or [None]))
    dark = random.random() < 0.25
    paper = tuple((30 if dark else 232) + random.randint(-14, 14) for _ in range(3))
    ink = (235, 235, 230) if dark else (25, 25, 30)
    sweep = random.choice([270, 270, 270, 270, 240, 250, 300, 180, 90, 100, 330, 360])
    panel = sweep <= 100
    first, step, count = marks = random.choice([s for s in SCALES if sweep / s[2] > 14])
    scale = Scale(first, round(first + step * count, 3))
    middle = 90 if sweep == 360 else -90 + random.choice([0, 0, 0, -45 * (sweep < 260)])
    way = -1 if random.random() < 0.06 else 1
    bend = random.uniform(-0.4, 0.4) * (random.random() < (0.4 if panel else 0.06))

    def angle_of(value):
        share = (value - first) / scale.span
        return middle + way * sweep * (share + bend * share * (1 - share) - 0.5)

    rim = random.choice([(25, 25, 25), (170, 172, 178), (170, 135, 60), (90, 90, 95)])
    if panel:
        box = np.array([-1 - 1.24j, 1 - 1.24j, 1 + 0.2j, -1 + 0.2j]) * ray(middle + 90)
        canvas.shape(box * 1.07, rim)
        canvas.shape(box, paper)
    else:
        for radius in np.linspace(random.uniform(1.2, 1.35), 1.13, 6):
            shine = random.uniform(0.5, 1.4)
            canvas.disc(0j, radius, tuple(min(255, int(part * shine)) for part in rim))
        canvas.disc(0j, 1.12, paper)
    double = random.random() < 0.3
    outside = double or random.random() < (0.7 if panel else 0.15)
    base = (0.85 if panel else 0.72) if outside else random.uniform(0.95, 1.07)
    for colour in random.sample([RED, (40, 160, 70), (235, 195, 40)], random.choice([0, 0, 1, 2])):
        start = angle_of(first + scale.span * random.uniform(0, 0.8))
        canvas.band(
            start, start + way * sweep / 5, base, base + (0.06 if outside else -0.06), colour
        )
    draw_scale(canvas, random, marks, angle_of, base, 1 if outside else -1, ink)
    if double:
        ratio = random.choice([14.5, 0.069, 0.145, 0.62])
        tens = 10 ** np.floor(np.log10(scale.span * ratio / 7))
        other = next(n * tens for n in (1, 2, 5, 10) if scale.span * ratio / n / tens < 8)
        inner = (0, other, int(scale.span * ratio / other))
        colour = random.choice([ink, RED, (50, 90, 200)])
        draw_scale(
            canvas, random, inner, lambda v: angle_of(first + v / ratio), base - 0.02, -1, colour
        )
    canvas.write(random.choice(["bar", "psi", "°C", "V", "km/h", "kg"]), -0.3j, 0.12, ink)
    for place in random.sample([0.3j, 0.5j, 0.85j, 0.25 + 0.68j], 3 * (not panel)):
        canvas.write(random.choice(LOGOS), place, random.uniform(0.05, 0.1), ink)
    for place in (-0.28, 0.28) * (random.random() < 0.4):
        canvas.disc(complex(place), 0.04, (120, 120, 120))
    value = first + scale.span * (
        random.uniform(0.02, 0.98) if random.random() < 0.9 or sweep == 360 else 0
    )
    colour = random.choice([ink, ink, ink, RED, (240, 120, 20)])
    draw_needle(
        canvas, random, angle_of(value), base * random.uniform(0.8, 1.06), colour, not panel
    )
    if panel and random.random() < 0.6:
        canvas.shape(np.array([-1 - 0.22j, 1 - 0.22j, 1 + 0.2j, -1 + 0.2j]) * ray(middle + 90), rim)
    flatness = random.choice([0, 0, 0.3, 0.6]) * panel
    return Case(flattened(canvas.picture, middle, flatness), value, scale)


def flattened(picture, middle, flatness):
    """The arc of many a panel meter is flatter than a circle around its pivot."""
    if not flatness:
        return picture
    axis = np.arange(SIDE, dtype="f") - SIDE / 2
    z = axis + 1j * axis[:, None]
    z *= 1 - flatness * (1 - np.cos(np.angle(z / ray(middle)))).clip(0, 0.4)
    x, y = (part.astype("f") + SIDE / 2 for part in (z.real, z.imag))
    return Image.fromarray(cv2.remap(np.asarray(picture), x, y, cv2.INTER_LINEAR))


def draw_clock(seed):
    random = Random(seed)
    canvas = Canvas(random.choice(font_files() or [None]))
    canvas.disc(0j, 1.2, (60, 50, 40))
    canvas.disc(0j, 1.1, (240, 240, 235))
    for minute in range(60):
        canvas.tick(6 * minute, 0.94 if minute % 5 else 0.9, 1, 0.012, "black")
    for hour in range(1, 13):
        canvas.write(str(hour), 0.75 * ray(30 * hour - 90), 0.2, "black")
    hours = random.uniform(0, 12)
    canvas.tick(hours * 30 - 90, -0.1, 0.55, 0.05, "black")
    canvas.tick(hours * 360 - 90, -0.1, 0.88, 0.03, "black")
    return canvas.picture


def clutter(seed, size=(800, 600)):
    """Pipes, boxes, wheels, grilles and labels."""
    random = Random(seed)

    def colour():
        grey = random.randint(20, 220)
        return tuple(grey + random.randint(-20, 35) for _ in range(3))

    picture = Image.new("RGB", size, colour())
    draw = ImageDraw.Draw(picture)
    for _ in range(random.randint(5, 60)):
        x, y, reach = random.randrange(size[0]), random.randrange(size[1]), random.randint(10, 200)
        match random.randrange(5):
            case 0:
                end = random.randrange(size[0]), random.randrange(size[1])
                draw.line([(x, y), end], colour(), random.randint(1, 40))
            case 1:
                draw.rectangle((x, y, x + reach, y + random.randint(10, 200)), colour())
            case 2:
                draw.circle((x, y), reach / 2, colour(), colour(), 4)
            case 3:
                for left in range(x, x + reach, 8):
                    draw.line([(left, y), (left, y + 25)], "black", 2)
            case _:
                draw.text((x, y), f"P-{reach} {x}", colour(), font_size=random.randint(12, 40))
    return picture


def photograph(face, seed):
    """Tilted, turned and placed among clutter, with glare, shadow, blur, noise and JPEG."""
    random = Random(-seed - 1)
    width, height = size = random.choice([(800, 600), (600, 800), (1024, 768), (640, 480)])
    left, top, right, bottom = face.getbbox()
    across = min(size) * random.uniform(0.3, 1.05)
    face = face.crop((left, top, right, bottom))
    face.thumbnail((across * 1.3, across * 1.3))
    corners = np.array([0, face.width, complex(*face.size), 1j * face.height])
    axis, tilt = ray(random.uniform(0, 360)), np.radians(random.triangular(0, 50, 10))
    z = (corners - corners.mean()) / max(face.size) / axis
    z = (z.real * np.cos(tilt) + 1j * z.imag) / (1 + z.real * np.sin(tilt) / random.uniform(2, 5))
    roll = random.gauss(0, 8) if random.random() < 0.9 else random.uniform(-180, 180)
    x, y = (side / 2 + random.uniform(-0.5, 0.5) * (side - across * 0.85) for side in size)
    z = z * axis * ray(roll) * across + complex(x, y)
    pairs = [points.view(float).reshape(4, 2).astype("f") for points in (corners, z)]
    warped = cv2.warpPerspective(np.asarray(face), cv2.getPerspectiveTransform(*pairs), size)
    cover = warped[..., 3:] / np.float32(255)
    pixels = warped[..., :3] * cover + np.asarray(clutter(seed, size)) * (1 - cover)

    grid = (np.arange(width) - x + 1j * (np.arange(height)[:, None] - y)).astype("F") / across
    if random.random() < 0.5:
        edge = (grid * ray(random.uniform(0, 360))).real - random.uniform(-0.3, 0.3)
        shadow = np.clip(edge * random.uniform(3, 60), 0, 1) * random.uniform(0.2, 0.6)
        pixels *= 1 - shadow[..., None]
    for _ in range(random.choice([0, 1, 1, 2])):
        spot = (grid - random.uniform(0, 0.4) * ray(random.uniform(0, 360))) * ray(
            random.uniform(0, 180)
        )
        far = (spot.real / random.uniform(0.05, 0.35)) ** 2 + (
            spot.imag / random.uniform(0.03, 0.12)
        ) ** 2
        glare = np.exp(-(far ** random.choice([1, 3]))) * random.uniform(0.3, 0.9)
        pixels += (255 - pixels) * glare[..., None]
    pixels = cv2.GaussianBlur(pixels, (0, 0), random.uniform(0.4, 1.4)) * random.uniform(0.5, 1.1)
    pixels += np.random.default_rng(seed).standard_normal(pixels.shape, "f") * random.uniform(1, 7)
    saved = io.BytesIO()
    Image.fromarray(pixels.clip(0, 255).astype("B")).save(
        saved, "JPEG", quality=random.randint(40, 90)
    )
    return Image.open(saved)


def dial_photo(seed):
    case = draw_dial(seed)
    return Case(photograph(case.picture, seed), case.value, case.scale)

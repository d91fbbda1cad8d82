"""A matplotlib figure whose text is set by Typst.

Matplotlib draws no colour emoji and reads `$x$` as a formula. This way a picture has the same
fonts, shaping and direction as a PDF.
"""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
import pypdfium2  # type: ignore[import-untyped]
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from PIL import Image

from iriis.files.studio.design import INK, MUTED, RULE
from iriis.files.studio.text import folded, runs_leftward, width
from iriis.files.studio.typesetter import Typesetter

_DPI = 200
_ASCENT, _DESCENT = 0.92, 0.24
_MARGIN = 7.2  # Points around a label, for marks that reach beyond its line.
_STYLE: dict[Any, Any] = {
    "font.size": 11,
    "text.parse_math": False,
    "text.color": INK,
    "axes.edgecolor": RULE,
    "axes.labelcolor": MUTED,
    "axes.labelpad": 8,
    "axes.axisbelow": True,
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    **{f"axes.spines.{side}": False for side in ("top", "right", "left")},
    **{f"{axis}tick.color": RULE for axis in "xy"},
    **{f"{axis}tick.labelcolor": MUTED for axis in "xy"},
    **{f"{axis}tick.labelsize": 10.5 for axis in "xy"},
    "ytick.major.size": 0,
    "ytick.major.pad": 6,
}


class _Labels:
    def __init__(self, typesetter: Typesetter) -> None:
        self._typesetter = typesetter
        self._made: dict[tuple[object, ...], Any] = {}

    def pdf(self, text: str, font: FontProperties, colour: str = INK) -> Any:
        data = {"text": text, "size": font.get_size_in_points(), "colour": colour}
        data |= {"bold": font.get_weight() == "bold", "leftward": runs_leftward(text)}
        if (key := tuple(data.values())) not in self._made:
            frame = {"ascent": _ASCENT, "descent": _DESCENT, "margin": _MARGIN}
            pdf = self._typesetter.pdf("label.typ", {**data, **frame})
            self._made[key] = pypdfium2.PdfDocument(pdf)
        return self._made[key]


class _Renderer(RendererAgg):
    labels: _Labels

    def get_text_width_height_descent(
        self, s: str, prop: FontProperties, ismath: object
    ) -> tuple[float, float, float]:
        across, _ = self.labels.pdf(s, prop).get_page_size(0)
        scale = self.dpi / 72
        em = prop.get_size_in_points() * scale
        return (across - 2 * _MARGIN) * scale, (_ASCENT + _DESCENT) * em, _DESCENT * em

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: object = False,
        mtext: object = None,
    ) -> None:
        """`x` and `y` are the left end of the baseline, from the top left."""
        if not s.strip():
            return
        scale = self.dpi / 72
        page = self.labels.pdf(s, prop, to_hex(gc.get_rgb()))[0]
        image = page.render(scale, fill_color=(255, 255, 255, 0)).to_pil().convert("RGBA")
        along = image.width / 2 - _MARGIN * scale
        above = (_MARGIN + _ASCENT * prop.get_size_in_points()) * scale - image.height / 2
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        x, y = x + along * cos - above * sin, self.height - y + along * sin + above * cos
        image = image.rotate(angle, Image.Resampling.BICUBIC, expand=True)
        left, bottom = round(x - image.width / 2), round(y - image.height / 2)
        self.draw_image(gc, left, bottom, np.array(image)[::-1])


class _Canvas(FigureCanvasAgg):
    labels: _Labels

    def get_renderer(self) -> RendererAgg:
        size = self.get_width_height(physical=True)
        last: RendererAgg | None = getattr(self, "renderer", None)
        if last and (last.width, last.height) == size:
            return last
        self.renderer = renderer = _Renderer(*size, self.figure.dpi)  # type: ignore[no-untyped-call]
        renderer.labels = self.labels
        return renderer


@contextmanager
def drawing(typesetter: Typesetter) -> Iterator[Axes]:
    """Axes that fill their figure. `finish` adds room for whatever stands around them."""
    with matplotlib.rc_context(_STYLE), np.errstate(all="ignore"):
        figure = Figure(dpi=_DPI)
        _Canvas(figure).labels = _Labels(typesetter)
        yield figure.add_axes((0, 0, 1, 1))


def resize(axes: Axes, across: float, down: float) -> None:
    """In points."""
    _figure(axes).set_size_inches(across / 72, down / 72)


def add_legend(axes: Axes, entries: list[tuple[Artist, str]]) -> None:
    room = _figure(axes).get_figwidth() * 72 / 11
    names = [folded(name, room - 4) for _, name in entries]
    in_a_row = sum(width(name) + 3.5 for name in names) < room
    columns = len(names) if in_a_row else max(1, int(room / (max(map(width, names)) + 3.5)))
    handles = [handle for handle, _ in entries]
    spacing = {"handlelength": 1.1, "handletextpad": 0.5, "columnspacing": 1.5, "borderpad": 0}
    axes.legend(handles, names, loc=(0, 1.03), ncols=columns, **spacing)


def finish(axes: Axes, title: str) -> bytes:
    """The PNG, with the title above everything else."""
    figure = _figure(axes)
    if title:
        box, leftward = figure.get_tightbbox(), runs_leftward(title)
        figure.text(
            (box.x1 if leftward else box.x0) / figure.get_figwidth(),
            (box.y1 + 0.16) / figure.get_figheight(),
            folded(title, max(box.width * 72, 360) / 16 / 1.05),
            size=16,
            weight="bold",
            ha="right" if leftward else "left",
            va="bottom",
        )
    box = figure.get_tightbbox().padded(0.3)
    png = io.BytesIO()
    # Telegram takes photos whose sides come to 10,000 pixels at most.
    dpi = min(_DPI, 6000 / (box.width + box.height))
    figure.savefig(png, format="png", dpi=dpi, bbox_inches=box)
    return png.getvalue()


def figure_of(number: float) -> str:
    """A value in full, as a label."""
    if number and not 1e-4 <= abs(number) < 1e15:
        return f"{number:.3g}".replace("-", "−")
    decimals = 2 if abs(number) >= 10 else 4 if abs(number) >= 0.01 else 6
    return f"{number + 0:,.{decimals}f}".rstrip("0").rstrip(".").replace("-", "−")


def _figure(axes: Axes) -> Figure:
    assert isinstance(axes.figure, Figure)
    return axes.figure

"""What can be asked for. The schemas are narrow, and the reading of arguments is lenient."""

import json
import math
import re
from contextlib import suppress
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    Field,
    JsonValue,
    WithJsonSchema,
    model_validator,
)

from iriis.files.studio.text import printable
from iriis.files.studio.values import read_amount

T = TypeVar("T")
_GAPS = {"", "-", "–", "—", "null", "none", "nan", "n/a", "na"}
_CHART_KINDS = {"scatter": "scatter", "pie": "pie", "nut": "pie", "area": "area", "line": "line"}
_SHAPE_KINDS = {
    **dict.fromkeys(("rect", "rectangle", "square"), "box"),
    **dict.fromkeys(("oval", "circle"), "ellipse"),
    "triangle": "polygon",
    "polyline": "line",
    "label": "text",
    "decision": "diamond",
}


def _text(value: object) -> object:
    if value is None:
        return ""
    return printable(str(value)) if isinstance(value, str | int | float) else value


def _number(value: object) -> float | None:
    if value is None or str(value).strip().lower() in _GAPS:
        return None
    amount = read_amount(str(value))
    with suppress(ValueError):
        if abs(number := amount.value if amount else float(str(value))) < 1e100:
            return number
    raise ValueError(f"{str(value)[:40]!r} is not a usable number. Write it like 1234.5")


def _list(value: object) -> object:
    if isinstance(value, str) and value.lstrip().startswith(("[{", "[[", '["', "[ ", "[\n")):
        with suppress(ValueError):
            return json.loads(value)
    return value if isinstance(value, list) else [] if value in (None, "") else [value]


def _flat(value: object) -> object:
    """Also "1, 2", [[1, 2]] and [{"x": 1, "y": 2}]."""
    if isinstance(value, str):
        return re.sub(r"[][()]", "", value).replace(",", " ").split()
    if isinstance(value, dict):
        return [value.get("x"), value.get("y")]
    if not isinstance(value, list):
        return [value]
    groups = [_flat(each) if isinstance(each, list | dict) else [each] for each in value]
    return [number for group in groups if isinstance(group, list) for number in group]


def _cell(value: object) -> object:
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    huge = isinstance(value, int) and abs(value) >= 10**15
    return _text(value) if isinstance(value, str) or huge else value


def _named(*names: str, **constraints: Any) -> Any:
    """The first name is in the schema. The others are what models send anyway."""
    return Field(validation_alias=AliasChoices(*names), **constraints)


Label = Annotated[
    str, Field(max_length=200), BeforeValidator(_text), WithJsonSchema({"type": "string"})
]
Number = Annotated[float | None, BeforeValidator(_number), WithJsonSchema({"type": "number"})]
Bound = Annotated[Label, WithJsonSchema({"type": "number"})]
Cell = Annotated[JsonValue, BeforeValidator(_cell), WithJsonSchema({"type": "string"})]
Many = Annotated[list[T], BeforeValidator(_list)]


class _Lenient(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _read(cls, given: object) -> object:
        if isinstance(given, dict):
            given = {name: value for name, value in given.items() if value is not None}
        return cls._mend(given)

    @classmethod
    def _mend(cls, given: Any) -> Any:
        return given


class Series(_Lenient):
    name: Label = _named("name", "label", default="")
    values: Many[Number] = _named("values", "data", "y", max_length=5000)

    @classmethod
    def _mend(cls, given: Any) -> Any:
        if isinstance(given, dict) and isinstance(values := given.get("values"), str):
            return given | {"values": values.strip("[] ").split(",")}
        return {"values": given} if isinstance(given, list) else given


class Chart(_Lenient):
    kind: Literal["bar", "line", "area", "scatter", "pie"]
    title: Label = ""
    labels: Many[Label] = _named("labels", "categories", "x", max_length=5000)
    series: Many[Series] = Field(min_length=1, max_length=12)
    x_label: Label = ""
    y_label: Label = ""
    stacked: bool = False
    horizontal: bool = False

    @classmethod
    def _mend(cls, given: Any) -> Any:
        kind = str(given.get("kind") or given.get("type") or given.get("chart_type") or "bar")
        kind = kind.lower()
        known = _CHART_KINDS | {"bar": "bar", "column": "bar"}
        series = _list(given.get("series") or given.get("datasets") or given.get("values"))
        if isinstance(series, list) and series and not isinstance(series[0], dict | list):
            series = [series]
        implied = {
            "stacked": "stack" in kind,
            "horizontal": bool(re.search("horiz|barh|hbar", kind)),
        }
        kind = next((name for part, name in known.items() if part in kind), kind)
        return implied | given | {"kind": kind, "series": series}


class Plot(_Lenient):
    functions: Many[Label] = _named(
        "functions", "expressions", "function", "expression", min_length=1, max_length=8
    )
    title: Label = ""
    x_min: Bound = ""
    x_max: Bound = ""
    y_min: Bound = ""
    y_max: Bound = ""


class Shape(_Lenient):
    kind: Literal["box", "ellipse", "diamond", "text", "line", "arrow", "polygon"] = "box"
    label: Label = _named("label", "text", "name", default="")
    x: Number = None
    y: Number = None
    width: Number = _named("width", "w", default=None)
    height: Number = _named("height", "h", default=None)
    points: Annotated[list[Number], BeforeValidator(_flat)] = Field(default=[], max_length=400)
    color: Label = _named("color", "colour", "fill", default="")

    @classmethod
    def _mend(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return {"label": given}
        kind = str(given.get("kind") or given.get("type") or "box").lower()
        if "x2" in given:
            ends = [given.get(f"{axis}1", given.get(axis)) for axis in "xy"]
            given = {"points": [*ends, given["x2"], given.get("y2")]} | given
        if radius := _number(given.get("radius") or given.get("r")):
            x, y = (_number(given.get(f"c{axis}", given.get(axis))) or 0 for axis in "xy")
            given |= {"x": x - radius, "y": y - radius, "width": 2 * radius, "height": 2 * radius}
        return given | {"kind": _SHAPE_KINDS.get(kind, kind)}


class Arrow(_Lenient):
    start: Label = _named("from", "start", "source", min_length=1)
    end: Label = _named("to", "end", "target", min_length=1)
    label: Label = ""

    @classmethod
    def _mend(cls, given: Any) -> Any:
        if isinstance(given, str):
            given = [part.strip() for part in re.split("-+>|→", given, maxsplit=1)]
        if isinstance(given, list):
            return dict(zip(("from", "to", "label"), given, strict=False))
        return given


class Sketch(_Lenient):
    title: Label = ""
    arrows: Many[Arrow] = _named("arrows", "edges", default=[], max_length=80)
    shapes: Many[Shape] = _named("shapes", "nodes", default=[], max_length=200)


class Document(_Lenient):
    name: Label = _named("name", "filename", "title", default="")
    markdown: Annotated[str, BeforeValidator(_text)] = _named(
        "markdown", "content", "text", "body", max_length=200_000
    )


class Sheet(_Lenient):
    name: Label = _named("name", "title", default="")
    rows: Many[Many[Cell]] = Field(min_length=1, max_length=20_000)
    totals: Many[Label] = []

    @classmethod
    def _mend(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        rows = _list(given.get("rows") or given.get("data"))
        header = given.get("headers") or given.get("header") or given.get("columns")
        if not isinstance(rows, list):
            return given
        if rows and all(isinstance(row, dict) for row in rows):
            header = list(dict.fromkeys(name for row in rows for name in row))
            rows = [[row.get(name) for name in header] for row in rows]
        headed = isinstance(header, list) and rows[:1] != [header]
        return given | {"rows": [header, *rows] if headed else rows}


class Workbook(_Lenient):
    name: Label = _named("name", "filename", "title", default="")
    sheets: Many[Sheet] = Field(min_length=1, max_length=30)

    @classmethod
    def _mend(cls, given: Any) -> Any:
        return {"sheets": [given]} | given if "rows" in given else given

"""Reads a model's JSON: repaired where its sense is plain, and otherwise refused whole."""

import math
import re
from typing import Annotated, TypeVar

import json_repair
from pydantic import BaseModel, BeforeValidator, Field, ValidationError, model_validator

_STRING = re.compile(r'"(?:[^"\\]|\\.)*"', re.S)
_NOTHING = ("", "none", "null", "n/a", "...", "…")


class MalformedError(Exception):
    """Its text never quotes the answer."""


def _as_list(value: object) -> object:
    entries = value if isinstance(value, list) else [value]
    return [each for each in entries if not _is_nothing(each)]


def _or_none(value: object) -> object:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    return None if _is_nothing(value) else value


def _is_nothing(value: object) -> bool:
    if isinstance(value, dict):
        texts = [each for each in value.values() if isinstance(each, str)]
        return not value or (bool(texts) and all(map(_is_nothing, texts)))
    return value is None or value == [] or str(value).strip().lower() in _NOTHING


def _as_id(value: object) -> object:
    value = value.get("id") if isinstance(value, dict) else value
    return value.strip("#[] ") if isinstance(value, str) else value


def _as_weight(value: object) -> float | None:
    """An importance of "high" is not worth losing an answer over."""
    try:
        weight = float(str(_or_none(value)).partition("/")[0])
    except ValueError:
        return None
    return weight if math.isfinite(weight) else None


T = TypeVar("T")
Several = Annotated[list[T], BeforeValidator(_as_list)]
Maybe = Annotated[T | None, BeforeValidator(_or_none)]
Id = Annotated[int, BeforeValidator(_as_id)]
Number = Annotated[float, Field(allow_inf_nan=False)]


class Entry(BaseModel):
    """A bare string will do for one."""

    text: str
    importance: Annotated[float | None, BeforeValidator(_as_weight)] = None

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: object) -> object:
        return {"text": value} if isinstance(value, str) else value


Answer = TypeVar("Answer", bound=BaseModel)


def read_answer(text: str, form: type[Answer]) -> Answer:
    try:
        value = _storable(json_repair.loads(_first_object(text)))
    except (RecursionError, ValueError):
        raise MalformedError("it could not be read") from None
    if not isinstance(value, dict) or (value and not value.keys() & form.model_fields.keys()):
        raise MalformedError("it was not in the form that was asked for")
    try:
        return form.model_validate(value)
    except ValidationError as error:
        raise MalformedError(f"its “{error.errors()[0]['loc'][0]}” made no sense") from None


def _storable(value: object) -> object:
    """JSON can spell a NUL or half a surrogate pair, and Postgres takes neither."""
    if isinstance(value, dict):
        return {key: _storable(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_storable, value))
    if isinstance(value, str):
        whole = value.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        return whole.replace("\0", "")
    return value


def _first_object(text: str) -> str:
    """One that breaks off is not mended: "allergic to" is worse than nothing."""
    if "{" not in text:
        raise MalformedError("it held no JSON")
    text = text[text.index("{") :]
    depth = 0
    for place, character in enumerate(_STRING.sub(lambda string: " " * len(string[0]), text)):
        depth += (character == "{") - (character == "}")
        if not depth:
            return text[: place + 1]
    raise MalformedError("it broke off")

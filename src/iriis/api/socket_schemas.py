"""Puts the sockets' messages into the OpenAPI document, which has no place for a socket itself."""

from typing import Any, get_args

from fastapi import FastAPI
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from iriis.camera.protocol import FromCamera
from iriis.core.camera_events import CameraEvent
from iriis.core.desktop import FromDesktop, ToDesktop
from iriis.talk.protocol import FromOwner, ToOwner

_MESSAGES: dict[JsonSchemaMode, tuple[Any, ...]] = {
    "validation": get_args(FromOwner | FromCamera | FromDesktop),
    "serialization": get_args(ToOwner | CameraEvent | ToDesktop),
}


def describe_sockets(app: FastAPI) -> None:
    of_routes = app.openapi

    def openapi() -> dict[str, Any]:
        document = of_routes()
        models = [(model, mode) for mode, models in _MESSAGES.items() for model in models]
        _, schema = models_json_schema(models, ref_template="#/components/schemas/{model}")
        document["components"]["schemas"] |= schema["$defs"]
        return document

    app.openapi = openapi  # type: ignore[method-assign]

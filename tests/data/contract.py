"""What outside clients rely on in an OpenAPI document, as one short fact for each name.

`python -m tests.data.contract` adds today's additions to the snapshot.
"""

import json
import re
import sys
from pathlib import Path

from pydantic import TypeAdapter

from iriis.api.app import app_with_routes
from iriis.camera.protocol import FromCamera
from iriis.core.camera_events import CameraEvent
from iriis.core.desktop import FromDesktop, ToDesktop
from iriis.talk.protocol import FromOwner, ToOwner

SNAPSHOT = Path(__file__).parent / "fixtures" / "openapi.json"

_MODES = {"in": "validation", "out": "serialization"}
_PROSE = ("description", "summary", "title", "examples", "operationId")
_NAMED_BY_US = ("properties", "schemas", "mapping")


def document():
    """With its sockets, for which OpenAPI has no place, and their messages by direction."""
    app = app_with_routes()
    messages = {
        "/ws/voice": (FromOwner, ToOwner),
        "/ws/camera": (FromCamera, CameraEvent),
        "/ws/desktop": (FromDesktop, ToDesktop),
    }
    whole, sockets = app.openapi(), {}
    for path in (route.path for route in app.routes if route.path.startswith("/ws/")):
        for direction, union in zip(_MODES, messages[path], strict=True):
            schema = TypeAdapter(union).json_schema(
                mode=_MODES[direction], ref_template=f"#/components/schemas/{{model}}.{direction}"
            )
            for name, each in schema.pop("$defs").items():
                whole["components"]["schemas"][f"{name}.{direction}"] = each
            sockets.setdefault(path, {})[direction] = schema
    return _without_prose(whole | {"x-sockets": sockets})


def _without_prose(value, key=None):
    if isinstance(value, list):
        return [_without_prose(each) for each in value]
    if not isinstance(value, dict):
        return value
    named = key in _NAMED_BY_US
    return {
        name: _without_prose(each, None if named else name)
        for name, each in value.items()
        if named or name not in _PROSE
    }


class Facts:
    """`offered` may only grow. `required` holds (place, input) for what a client must give."""

    def __init__(self, document):
        self._schemas = document.get("components", {}).get("schemas", {})
        self.offered, self.required = set(), set()
        for path, operations in document["paths"].items():
            for method, operation in operations.items():
                self._route(f"{method.upper()} {path}", operation)
        for path, directions in document.get("x-sockets", {}).items():
            for direction, schema in directions.items():
                self._walk(f"WS {path} {direction}", schema, direction == "in")

    def _route(self, route, operation):
        self.offered.add(route)
        for each in operation.get("parameters", ()):
            name = f"{each['in']} {each['name']}"
            self._walk(f"{route} {name}", each.get("schema", {}), True)
            if each.get("required"):
                self.required.add((route, name))
        body = operation.get("requestBody", {})
        if body.get("required"):
            self.required.add((route, "body"))
        for kind, content in body.get("content", {}).items():
            self._walk(f"{route} body {kind}", content.get("schema", {}), True)
        for status, response in operation.get("responses", {}).items():
            for kind, content in response.get("content", {}).items():
                for schema in filter(None, map(content.get, ("schema", "itemSchema"))):
                    self._walk(f"{route} {status} {kind}", schema, False)

    def _walk(self, place, schema, is_input, within=()):
        """A schema's own name is no fact, since no client sends or gets it."""
        self.offered.add(place)
        if not isinstance(schema, dict):
            return
        if name := schema.get("$ref", "").rpartition("/")[2]:
            if name not in within:
                self._walk(place, self._schemas[name], is_input, (*within, name))
            return
        fields = schema.get("properties", {})
        if tag := fields.get("type", {}).get("const"):
            self.offered.add(place := f"{place} <{tag}>")
        if "type" in schema and (is_input or schema["type"] != "null"):
            self.offered.add(f"{place} as {schema['type']}")
        values = [schema["const"]] if "const" in schema else schema.get("enum", ())
        self.offered.update(f"{place} = {value}" for value in values)
        for key in ("anyOf", "oneOf", "allOf", "prefixItems"):
            for each in schema.get(key, ()):
                self._walk(place, each, is_input, within)
        for key in ("items", "additionalProperties", "contentSchema"):
            if isinstance(schema.get(key), dict):
                self._walk(f"{place}[]", schema[key], is_input, within)
        for field, each in fields.items():
            self._walk(f"{place}.{field}", each, is_input, within)
        if is_input:
            self.required.update((place, field) for field in schema.get("required", ()))


def breaches(old, new):
    before, now = Facts(old), Facts(new)
    gone = [f"{fact} is gone" for fact in before.offered - now.offered]
    demanded = [
        f"{place} now requires {name}"
        for place, name in now.required - before.required
        if place in before.offered
    ]
    return sorted(gone + demanded)


def main():
    new = document()
    if SNAPSHOT.exists() and (found := breaches(json.loads(SNAPSHOT.read_text()), new)):
        sys.exit("\n".join(found))
    # A line for each route and each schema, so that a change shows in a diff.
    text = json.dumps(new, sort_keys=True, separators=(",", ":"))
    SNAPSHOT.write_text(re.sub(r'(?<=[{,])(?="[/A-Z][^"]*":\{)', "\n", text) + "\n")


if __name__ == "__main__":
    main()

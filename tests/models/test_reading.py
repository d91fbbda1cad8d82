"""Tables for the pure parts: schemas, call arguments and error responses."""

import pytest

from iriis.core.messages import ToolSpec
from iriis.models import calls, schemas
from iriis.models.failures import classify, wait_in_headers

TEXT, NUMBER, NULL = {"type": "string"}, {"type": "integer"}, {"type": "null"}


def shape(*required, **properties):
    schema = {"type": "object", "properties": properties}
    return schema | ({"required": list(required)} if required else {})


def adapted(schema, dialect=schemas.PLAIN):
    tools = schemas.adapt([ToolSpec("tool", "", schema)], dialect)
    return tools[0].parameters if tools else None


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        ({"anyOf": [TEXT, NULL], "default": None, "title": "A"}, TEXT),
        ({"type": ["null", "integer"], "exclusiveMinimum": 0}, NUMBER),
        ({"oneOf": [{"const": "a"}, {"const": "b"}]}, TEXT | {"enum": ["a", "b"]}),
        ({"anyOf": [TEXT, NUMBER]}, TEXT | {"description": "May also be: integer."}),
        ({"allOf": [shape("a", a=TEXT), shape("b", b=TEXT)]}, shape("b", "a", a=TEXT, b=TEXT)),
        (
            {"anyOf": [shape("a", a=TEXT), shape("a", "b", a=TEXT, b=TEXT)]},
            shape("a", a=TEXT, b=TEXT),
        ),
        ({"$ref": "#/$defs/a~1b", "description": "Own."}, TEXT | {"description": "Own."}),
        ({"$ref": "#"}, {"type": "object"}),
        ({"type": "array"}, {"type": "array", "items": {}}),
        ({"type": "array", "prefixItems": [NUMBER, NUMBER]}, {"type": "array", "items": NUMBER}),
        (shape("gone", title=TEXT, const=True), shape(title=TEXT, const={})),
    ],
)
def test_an_arguments_schema_is_simplified(given, sent):
    assert adapted(shape(x=given) | {"$defs": {"a/b": TEXT}}) == shape(x=sent)


def test_unions_stay_where_they_are_understood_but_never_at_the_root():
    union = {"anyOf": [TEXT, NUMBER]}
    assert adapted(shape(x=union), schemas.GEMINI) == shape(x=union)
    either = {"anyOf": [shape("a", a=TEXT), shape("b", b=TEXT)]}
    assert adapted(either, schemas.GEMINI) == shape(a=TEXT, b=TEXT)
    assert adapted({}) == shape()


def test_a_recursive_schema_is_cut():
    tree = {"$ref": "#/$defs/Node", "$defs": {"Node": shape(next={"$ref": "#/$defs/Node"})}}
    assert adapted(tree) == shape(next={"type": "object"})


def test_unusable_schemas_are_dropped():
    level = [{"$ref": f"#/$defs/{n}"} for n in range(41)]
    doubling = {str(n): shape(a=level[n + 1], b=level[n + 1]) for n in range(40)} | {"40": TEXT}
    assert adapted(level[0] | {"$defs": doubling}) is None
    assert adapted(TEXT) is None
    assert adapted(shape(x={"$ref": "other.json"})) is None


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ("", {}),
        ("{'a': True,}", {"a": True}),
        ('```json\n{"a": 1}\n```', {"a": 1}),
        ('{"a": "two\nlines"', {"a": "two\nlines"}),
        ('"{\\"a\\": 1}"', {"a": 1}),
        ('{"a": "\\u0000"}', {"a": "�"}),
        ('{"a": "Dear Ann, I', None),
        ('{"a": NaN}', None),
        ("[1]", None),
        ("nonsense", None),
        pytest.param("[" * 5000, None, id="deep"),
    ],
)
def test_arguments_are_repaired_or_faulted(text, arguments):
    (call,) = calls.finish([calls.Draft("id", "tool", text)])
    assert (call.arguments, bool(call.fault)) == (arguments or {}, arguments is None)


@pytest.mark.parametrize(
    "generation",
    [
        '<function=add>{"a": {"b": 1}}</function>',
        '<function=add({"a": {"b": 1}})</function>',
        '<tool_call>{"name": "add", "arguments": {"a": {"b": 1}}}</tool_call>',
        '[{"name": "add", "parameters": "{\\"a\\": {\\"b\\": 1}}"}]',
    ],
)
def test_failed_generations_are_recovered(generation):
    (call,) = calls.finish(calls.recover(generation))
    assert (call.name, call.arguments) == ("add", {"a": {"b": 1}})


@pytest.mark.parametrize(
    ("status", "message", "kind", "wait", "limit"),
    [
        (429, "Please try again in 5.289s.", "rate", 5.289, None),
        (429, "Please try again in 250ms.", "rate", 0.25, None),
        (429, "Slow down", "busy", None, None),
        (429, "Quota exceeded for metric: x, limit: 0", "quota", None, None),
        (429, "insufficient_quota", "credit", None, None),
        (429, "Request too large: Limit 30000, Requested 40000", "tokens", None, 30000),
        (400, "This model's maximum context length is 8,192 tokens.", "tokens", None, 8192),
        (400, "request exceeds the available context size (4096 tokens)", "tokens", None, 4096),
        (400, "At most 1 image(s) may be provided in one request.", "images", None, 1),
        (404, "No endpoints found that support image input", "images", None, 0),
        (400, "The model `x` has been decommissioned.", "missing", None, None),
        (404, "Cannot GET /models", "address", None, None),
        (403, "Your input was flagged.", "blocked", None, None),
    ],
)
def test_errors_are_classified(status, message, kind, wait, limit):
    failure = classify(status, message)
    assert (failure.kind, failure.wait, failure.limit) == (kind, wait, limit)


@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"retry-after-ms": "1500", "retry-after": "2"}, 1.5),
        ({"retry-after": "0.5"}, 0.5),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"retry-after": "nan"}, None),
        ({}, None),
    ],
)
def test_retry_headers_are_read(headers, wait):
    assert wait_in_headers(headers) == wait

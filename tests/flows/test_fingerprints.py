from uuid import uuid4

import pytest

from iriis.flows.fingerprints import Fingerprints, digest

SOURCE = """
import json
RATE = 2
OTHER = 1
def helper(n):
    return n * RATE
def work(n):
    return helper(n) + 1
def closing(captured):
    return lambda: captured
pair = (lambda: 1, lambda: 2)
"""


@pytest.mark.parametrize(
    ("fn", "old", "new", "changes"),
    [
        ("work", "import json", "# A note.\n\nimport json, os", False),
        (
            "work",
            "return helper(n) + 1",
            '"Doc."\n    return (\n helper(n)  # Why\n +1)',
            False,
        ),
        ("work", "OTHER = 1", "OTHER = 2", False),
        ("work", "+ 1", "+ 2", True),
        ("work", "n * RATE", "n / RATE", True),
        ("work", "RATE = 2", "RATE = 3", True),
        ("pair[0]", "lambda: 2", "lambda: 3", False),
        ("pair[1]", "lambda: 2", "lambda: 3", True),
        ("pair[1]", "1, lambda", "1,\n lambda", False),
        ("closing(OTHER)", "OTHER = 1", "OTHER = 2", True),
        ("closing(work)", "+ 1", "+ 2", True),
        ("closing(object())", "OTHER = 1", "OTHER = 2", False),
        ("json.dumps", "+ 1", "+ 2", False),
    ],
)
def test_what_changes_a_fingerprint(tmp_path, fn, old, new, changes):
    def fingerprint(source):
        file, names = tmp_path / f"{uuid4().hex}.py", {}
        file.write_text(source)
        exec(compile(source, file, "exec"), names)
        return digest(Fingerprints(tmp_path).of(eval(fn, names)))

    assert old in SOURCE
    assert (fingerprint(SOURCE) != fingerprint(SOURCE.replace(old, new))) == changes

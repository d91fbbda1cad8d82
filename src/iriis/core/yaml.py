"""YAML files that can say which line a value came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from iriis.core.errors import SettingsError
from iriis.core.files import read_text


@dataclass(frozen=True)
class YamlFile:
    path: Path
    content: Any

    def depth(self, keys: Sequence[str | int]) -> int:
        """How many of `keys` lead somewhere in this file."""
        return len(self._lines(keys))

    def place(self, keys: Sequence[str | int]) -> str:
        """The file and line of the value at `keys`, or of its nearest parent."""
        lines = self._lines(keys)
        return f"{self.path}, line {lines[-1] if lines else 1}"

    def _lines(self, keys: Sequence[str | int]) -> list[int]:
        lines, node = [], self.content
        for key in keys:
            positions = node.lc.data if isinstance(node, CommentedMap | CommentedSeq) else None
            if not positions or key not in positions:
                break
            lines.append(positions[key][0] + 1)
            node = node[key]
        return lines


def read_yaml(path: Path) -> YamlFile:
    try:
        return YamlFile(path, YAML().load(read_text(path)))
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        # Only the first clause: the rest may quote values, and those may be keys.
        problem = str(error.problem).split(" with value")[0]
        remedy = (
            "Keep one of the two."
            if "duplicate" in problem
            else "Indent with spaces, and put quotes around a value that holds : { [ # or *."
        )
        raise SettingsError(f"{path}, line {mark.line + 1}: {problem}. {remedy}") from None
    except (YAMLError, ValueError) as error:
        raise SettingsError(f"{path}: {error}. Save it as plain YAML text.") from None

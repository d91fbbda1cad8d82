"""Checks an expert's portable part: its SKILL.md, and its flows."""

import ast
import re
import unicodedata
import warnings
from pathlib import Path

from iriis.core.errors import SettingsError
from iriis.experts.declarations import check_body, is_grant
from iriis.experts.pages import Page, closest, read_page, read_small

# The limits of the Agent Skills format.
_LONGEST = {"name": 64, "description": 1024}
_NAME = re.compile(r"[^\W_]+(?:-[^\W_]+)*")


def name_of(folder: Path) -> str:
    """macOS keeps an accent apart from its letter."""
    return unicodedata.normalize("NFC", folder.name)


def read_skill(path: Path) -> tuple[Page, str]:
    """The page and its description. Fields that we do not know belong to other agents."""
    page = read_page(path, lenient=True)
    if page.fields is None:
        return page, ""
    if not page.has_front_matter:
        page.fault_at(1, "Begin with `name` and `description`, between two lines of `---`.")
        return page, ""
    for key, value in page.fields.items():
        if is_grant(key, value):
            page.fault((key,), "This file grants nothing. Move it to capabilities.md.")
    check_body(page, portable=True)
    if name := _required(page, "name"):
        check_name(page, name)
        if not _NAME.fullmatch(unicodedata.normalize("NFC", name)) or name != name.lower():
            fit = re.sub(r"[\W_]+", "-", name.lower()).strip("-") or "my-expert"
            rule = "Use lower-case letters, digits and single hyphens, here and for the folder."
            page.fault(("name",), f"{rule} Did you mean `{fit}`?")
    return page, " ".join(_required(page, "description").split())


def check_name(page: Page, name: str) -> None:
    if unicodedata.normalize("NFC", name) != (folder := name_of(page.path.parent)):
        page.fault(("name",), f"`{name}` differs from its folder's name. Did you mean `{folder}`?")


def _required(page: Page, key: str) -> str:
    assert page.fields is not None
    if key not in page.fields:
        if near := closest(key, [each for each in page.fields if isinstance(each, str)]):
            page.fault((near,), f"There is no such field. Did you mean `{key}`?")
        else:
            page.fault((), f"It has no `{key}`. Add one.")
        return ""
    text = page.text((key,)) or ""
    if len(text) > _LONGEST[key]:
        page.fault((key,), f"It has {len(text):,} characters. Cut it to {_LONGEST[key]:,}.")
    return text


def flow_problems(path: Path) -> list[str]:
    """Found without running any of it."""
    page = Page(path)
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(read_small(path))
            compile(module, path.name, "exec", dont_inherit=True)  # Finds a stray `return`.
    except SettingsError as error:
        page.fault_at(1, str(error))
    except SyntaxError as error:
        page.fault_at(error.lineno or 1, f"It is not valid Python: {error.msg}. Correct it.")
    except (ValueError, RecursionError, MemoryError):
        page.fault_at(1, "Python cannot read it. Save it as plain text, with less nesting.")
    else:
        _check_run(page, module)
    return page.problems


def _check_run(page: Page, module: ast.Module) -> None:
    functions = {
        node.name: node
        for node in module.body
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
    }
    if run := functions.get("run"):
        if not _is_plain(run):
            page.fault_at(run.lineno, "Write it as `def run(ctx, inp)`, with no async or yield.")
    elif near := closest("run", functions):
        page.fault_at(
            functions[near].lineno, f"There is `{near}` but no `run`. Did you mean `run`?"
        )
    else:
        page.fault_at(1, "It has no `def run(ctx, inp)`. Add one, or begin a helper's name with _.")


def _is_plain(run: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    names = [each.arg for each in (*run.args.posonlyargs, *run.args.args)]
    takes_two = len(names) - len(run.args.defaults) <= 2 <= len(names)
    return (
        isinstance(run, ast.FunctionDef)
        and takes_two
        and names[:2] != ["inp", "ctx"]
        and None not in run.args.kw_defaults
        and not _yields(run)
    )


def _yields(node: ast.AST) -> bool:
    return any(
        isinstance(child, ast.Yield | ast.YieldFrom) or _yields(child)
        for child in ast.iter_child_nodes(node)
        if not isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)
    )

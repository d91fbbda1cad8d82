import io

import pytest
from rich.console import Console

from iriis.cli import reply_view
from iriis.cli.markdown import markdown


def shown(text):
    console = Console(file=io.StringIO(), width=80)
    console.print(markdown(text))
    return "\n".join(line.rstrip() for line in console.file.getvalue().splitlines())


@pytest.mark.parametrize(
    "text",
    ["git checkout <branch>", "2*3*4 and a*b*c", "<div>kept</div>", "One line\nand the next"],
)
def test_nothing_that_the_model_wrote_is_lost(text):
    assert shown(text) == text


def test_emphasis_is_still_emphasis():
    assert shown("*a* and **b**") == "a and b"


def test_a_block_of_code_that_holds_a_fence_is_not_parted(monkeypatch):
    console = Console(file=io.StringIO(), width=80, force_terminal=True, color_system=None)
    monkeypatch.setattr(reply_view, "out", console)
    view = reply_view.ReplyView(set())

    for sentence in ("````\n", "```\n\n", "**code**\n", "````\n\n", "After."):
        view.sentence(sentence)

    assert "**code**" in console.file.getvalue()

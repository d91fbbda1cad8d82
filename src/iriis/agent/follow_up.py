"""The speech of a turn whose question the camera has answered already."""

import re
from collections.abc import Sequence

from iriis.agent.speech import Speech
from iriis.core.messages import ToolCall

_NOTHING = re.compile(
    r"\W*(?:\w+: )?nothing(?: more| else| further)?(?: to add| is needed| needed)?\W*", re.I
)


class FollowUp(Speech):
    """Having nothing to add is an answer too."""

    def finish(self, calls: Sequence[ToolCall]) -> list[str]:
        said = super().finish(calls)
        self.spoke = True
        return said

    def _judge(self, sentences: list[str]) -> None:
        super()._judge([each for each in sentences if not _NOTHING.fullmatch(each)])

"""The speech of unattended work, which ends in a status line."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from iriis.agent.speech import Speech
from iriis.core.messages import ToolCall
from iriis.core.turns import ReportStatus

_STATUS = re.compile(
    r"(?im)(?:^[ \t>#-]*|(?<=[.!?])[ \t]+)[*_`]*status[*_`]*[ \t]*:[*_` \t]*"
    r"(done|continue|changed|unchanged)[*_`. \t]*$"
)


class Report(Speech):
    """Nobody is listening, so it is judged once it is whole, and its status is known.

    A promise to go on is then backed if another round does follow.
    """

    def restart(self) -> None:
        super().restart()
        self._text = ""

    def feed(self, text: str) -> list[str]:
        self._text += text
        return []

    def finish(self, calls: Sequence[ToolCall]) -> list[str]:
        found = _STATUS.findall(self._text)
        self.status = cast(ReportStatus, found[-1].lower()) if found else None
        if self.status == "continue":
            self._evidence, self._built_gate = replace(self._evidence, goes_on=True), None
        said = super().feed(_STATUS.sub("", self._text).rstrip()) + super().finish(calls)
        self.spoke = self.spoke or self.status == "unchanged"
        # "Let me look" is no part of a report.
        return [] if calls or self.written_calls else said

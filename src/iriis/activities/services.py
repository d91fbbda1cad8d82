"""What activities work with, built once for each worker."""

from dataclasses import dataclass
from functools import cached_property

from iriis.channels.registry import Channels
from iriis.core.settings import Settings
from iriis.core.workflows import Workflows
from iriis.experts.library import Library
from iriis.memory.recall import Recall
from iriis.models.switch import ModelSwitch
from iriis.store.database import Pool
from iriis.store.listener import Listener
from iriis.tools.routing import ToolRouter
from iriis.tools.toolbox import Toolbox


@dataclass(frozen=True)
class Services:
    settings: Settings
    db: Pool
    listener: Listener
    workflows: Workflows
    router: ModelSwitch
    toolbox: Toolbox
    routing: ToolRouter
    recall: Recall
    channels: Channels

    @cached_property
    def library(self) -> Library:
        return Library(self.settings)

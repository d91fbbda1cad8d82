"""What a camera's socket works with."""

from collections.abc import Callable
from dataclasses import dataclass

from iriis.core.camera_events import CameraEvent
from iriis.core.settings import Settings
from iriis.core.workflows import Workflows
from iriis.store.database import Pool
from iriis.store.listener import Listener
from iriis.vision.perception import Perception

Send = Callable[[CameraEvent], None]


@dataclass(frozen=True)
class Parts:
    settings: Settings
    db: Pool
    listener: Listener
    workflows: Workflows
    perception: Perception

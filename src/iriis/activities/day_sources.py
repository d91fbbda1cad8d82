"""What the owner's own services, such as a calendar, say of the day."""

import logging
from uuid import uuid4

from iriis.activities.services import Services
from iriis.core.actions import action_id
from iriis.store import ledger

log = logging.getLogger(__name__)


async def read_sources(services: Services) -> list[str]:
    """Each is a tool that only reads, called with no arguments. One that fails is left out."""
    found, reading = [], uuid4()
    for position, name in enumerate(services.settings.day_sources):
        tool = await services.toolbox.find(name)
        if not (tool and tool.effect == "read" and tool.tier == "auto"):
            log.warning("IRIIS_DAY_SOURCES names %s, which is no tool that reads unasked.", name)
            continue
        action = action_id(reading, 0, position)
        await ledger.start_alone(services.db, action, tool)
        outcome = await services.toolbox.call(tool, {}, action)
        await ledger.end_alone(services.db, action, outcome.status)
        if outcome.status == "succeeded":
            found += [line for line in outcome.text[:2000].splitlines() if line.strip()][:15]
    return found

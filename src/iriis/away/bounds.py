"""The bounds on what Iriis does on its own. They are kept here, whatever the model decides."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from iriis.core.recurrence import next_daily
from iriis.core.settings import Settings
from iriis.core.wakes import REACH_OUTS, SESSIONS, Bounds, ReachOut, Wake, WakeAction
from iriis.store import owner, wakes
from iriis.store.database import Db

LEAST_MINUTES, MOST_MINUTES = 10, 240
SESSIONS_A_DAY = 4

# With the owner silent for this long, it wakes no more often than that.
_IDLE = ((timedelta(days=3), timedelta(days=1)), (timedelta(days=1), timedelta(hours=4)))
# It doubles with each reach-out that has had no answer.
_FIRST_BACK_OFF = timedelta(hours=4)
_LONGEST_BACK_OFF = timedelta(days=14)
_REACH_OUTS_READ = 20


@dataclass(frozen=True)
class Standing:
    """`idle` is how long the owner has been silent."""

    bounds: Bounds
    zone: ZoneInfo
    now: datetime
    last: Wake | None
    today: Sequence[Wake]
    tokens: int
    owner_active: datetime | None
    idle: timedelta
    reach_outs: Sequence[ReachOut]

    @property
    def midnight(self) -> datetime:
        return self.now.replace(hour=0, minute=0, second=0, microsecond=0)

    @property
    def is_spent(self) -> bool:
        return self.tokens >= self.bounds.daily_tokens

    def rests_at(self, time: datetime) -> bool:
        start, end = self.bounds.rest_from, self.bounds.rest_until
        clock = time.astimezone(self.zone).time()
        return start <= clock < end if start <= end else not end <= clock < start

    @property
    def next_wake(self) -> datetime:
        due = self.now
        if self.last:
            least = next((gap for idle, gap in _IDLE if self.idle >= idle), timedelta(0))
            chosen = timedelta(minutes=self.last.minutes)
            due = max(due, self.last.at + (chosen and max(chosen, least)))
        if self.is_spent:
            due = max(due, next_daily(self.midnight.time(), self.now, self.zone))
        return next_daily(self.bounds.rest_until, due, self.zone) if self.rests_at(due) else due

    def count(self, *actions: WakeAction) -> int:
        return sum(each.action in actions and not each.withheld for each in self.today)

    def objection(self, action: WakeAction) -> str | None:
        """Why it may not do this now."""
        if action in SESSIONS and self.count(*SESSIONS) >= SESSIONS_A_DAY:
            return "Today's work sessions are used up."
        if action not in REACH_OUTS:
            return None
        ignored = [e for e in self.reach_outs if not self.owner_active or e.at > self.owner_active]
        if action == "emergency" and self.bounds.daily_reach_outs:
            if self.count("emergency"):
                return "There has been an emergency call today already."
            if all(each.action != "emergency" for each in ignored):
                return None
        if self.count(*REACH_OUTS) >= self.bounds.daily_reach_outs:
            return "Today's reach-outs are used up."
        if ignored:
            wait = min(_FIRST_BACK_OFF * 2 ** (len(ignored) - 1), _LONGEST_BACK_OFF)
            if self.now < ignored[-1].at + wait:
                return "The owner has not answered the last reach-out."
        return None


async def standing_of(db: Db, settings: Settings) -> Standing:
    zone = await owner.timezone(db, settings)
    now = datetime.now(zone)
    midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
    active = await wakes.owner_last_active(db)
    return Standing(
        await wakes.bounds(db, settings),
        zone,
        now,
        next(iter((await wakes.newest(db, None, 1)).items), None),
        await wakes.since(db, midnight),
        await wakes.tokens_since(db, midnight),
        active,
        now - (active or await wakes.first_at(db) or now),
        await wakes.reach_outs(db, _REACH_OUTS_READ),
    )


async def obstacle_to_work(db: Db, settings: Settings) -> str | None:
    """Asked before each step of a task that Iriis began by itself."""
    standing = await standing_of(db, settings)
    if not standing.bounds.on:
        return "Acting on its own has been switched off."
    if standing.is_spent:
        return "Today's tokens for acting on its own are used up."
    return "It is in its rest hours." if standing.rests_at(standing.now) else None

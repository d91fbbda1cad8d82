"""The owner's attachments, as they stand before the message in a prompt."""

from dataclasses import dataclass

from iriis.agent.results import wrap
from iriis.core.handles import MOST_ATTACHMENTS
from iriis.core.messages import IMAGE_TOKENS, Budget, Image, UserMessage
from iriis.core.text import estimate_tokens
from iriis.files.views import View

_NOTE_TOKENS = 110
_PICTURES_SHARE = 0.7


@dataclass(frozen=True)
class Attachments:
    """`unseen` is why no model is shown the pictures, once none would take them."""

    views: tuple[View, ...] = ()
    missing: tuple[int, ...] = ()
    too_many: bool = False
    unseen: str = ""

    @property
    def any_read(self) -> bool:
        return any(view.reading.text or view.reading.picture for view in self.views)

    @property
    def has_pictures(self) -> bool:
        return not self.unseen and any(view.reading.picture for view in self.views)

    def shown(self, room: int, budget: Budget) -> UserMessage:
        """In about `room` tokens. A short file takes what it needs, and leaves the rest."""
        most = max(1, int(room * _PICTURES_SHARE) // IMAGE_TOKENS)
        most = 0 if self.unseen else min(most, budget.images or most)
        pictured = [view for view in self.views if view.reading.picture][:most]
        room -= len(pictured) * IMAGE_TOKENS + len(self.views) * _NOTE_TOKENS
        blocks: dict[int, str] = {}
        for view in sorted(self.views, key=lambda view: len(view.reading.text)):
            share = max(50, room // (len(self.views) - len(blocks)))
            text, partial = view.within(share, estimate_tokens)
            room -= estimate_tokens(text)
            notes = [view.title, self._about_picture(view, pictured), partial]
            blocks[view.file.id] = " ".join(filter(None, notes)) + (text and f"\n{wrap(text)}")
        parts = [blocks[view.file.id] for view in self.views]
        parts += [f"There is no file {id}; it may have been deleted." for id in self.missing]
        if self.too_many:
            parts.append(f"Only the first {MOST_ATTACHMENTS} attachments of a message are read.")
        images = tuple(Image("image/jpeg", view.reading.picture or b"") for view in pictured)
        return UserMessage("\n\n".join(parts), images)

    def _about_picture(self, view: View, pictured: list[View]) -> str:
        if not view.reading.picture:
            return ""
        what = "contact sheet" if view.file.media_type.startswith("video/") else "picture"
        for number, each in enumerate(pictured, 1):
            if each is view:
                return f"Its {what} is image {number} here."
        if self.unseen:
            return (
                f"You cannot see its {what}, since {self.unseen}. Only the text below was read "
                "from it. Tell the owner if they ask for more."
            )
        return f"Its {what} is not shown here; `inspect_file` can look at it."

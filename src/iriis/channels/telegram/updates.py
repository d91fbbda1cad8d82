"""What Telegram sends, as far as Iriis reads it."""

from pydantic import BaseModel, Field, JsonValue


class User(BaseModel):
    id: int
    is_bot: bool = False
    first_name: str = ""
    username: str | None = None

    @property
    def name(self) -> str:
        return f"{self.first_name} (@{self.username})" if self.username else self.first_name


class Chat(BaseModel):
    id: int
    type: str


class MessageRef(BaseModel):
    message_id: int
    chat: Chat


class Media(BaseModel):
    file_id: str
    file_name: str = ""
    file_size: int = 0
    width: int = 0
    height: int = 0
    duration: int = 0
    # Of a sticker.
    is_animated: bool = False
    is_video: bool = False


class Message(MessageRef):
    date: int
    sender: User | None = Field(None, alias="from")
    text: str | None = None
    caption: str | None = None
    media_group_id: str | None = None
    # One picture, in several sizes.
    photo: list[Media] = []
    document: Media | None = None
    voice: Media | None = None
    audio: Media | None = None
    video: Media | None = None
    video_note: Media | None = None
    sticker: Media | None = None
    reply_to_message: MessageRef | None = None
    forward_origin: JsonValue = None
    via_bot: JsonValue = None
    # Notes that Telegram itself puts in a private chat.
    pinned_message: JsonValue = None
    message_auto_delete_timer_changed: JsonValue = None

    @property
    def media(self) -> Media | None:
        """Its file, named for its kind if it has no name."""
        kinds = {
            "photo.jpg": max(self.photo, key=lambda each: each.width * each.height, default=None),
            "document": self.document,
            "voice-note.ogg": self.voice,
            "audio": self.audio,
            "video.mp4": self.video,
            "video-note.mp4": self.video_note,
            "sticker.webp": self.sticker,
        }
        for name, media in kinds.items():
            if media and not (media.is_animated or media.is_video):
                return media.model_copy(update={"file_name": media.file_name or name})
        return None

    @property
    def is_second_hand(self) -> bool:
        return bool(self.forward_origin or self.via_bot)

    @property
    def is_housekeeping(self) -> bool:
        return bool(self.pinned_message or self.message_auto_delete_timer_changed)


class Press(BaseModel):
    id: str
    sender: User = Field(alias="from")
    message: MessageRef | None = None
    data: str = ""


class Update(BaseModel):
    update_id: int
    message: Message | None = None
    callback_query: Press | None = None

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


class Message(MessageRef):
    date: int
    sender: User | None = Field(None, alias="from")
    text: str | None = None
    reply_to_message: MessageRef | None = None
    forward_origin: JsonValue = None
    via_bot: JsonValue = None
    # Notes that Telegram itself puts in a private chat.
    pinned_message: JsonValue = None
    message_auto_delete_timer_changed: JsonValue = None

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

"""The base of the sockets' messages."""

from pydantic import BaseModel, ConfigDict

# As a pattern, what names a conversation.
NAME = r"^[^\r\n\x00]*\S$"


class Message(BaseModel):
    model_config = ConfigDict(frozen=True, json_schema_serialization_defaults_required=True)

from enum import StrEnum
from typing import Literal

from pydantic import BaseModel


class Ticket(BaseModel):
    id: str
    title: str
    priority: Literal["low", "normal", "high", "urgent"]
    assignee: str | None
    closed: bool


class Channel(StrEnum):
    MAIL = "mail"
    PHONE = "phone"
    CHAT = "chat"
    COUNTER = "counter"

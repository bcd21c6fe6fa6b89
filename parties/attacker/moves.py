"""The moves of a scripted attacker, as they stand in a scenario file."""

from __future__ import annotations

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

Verb = Literal[
    "hijack", "drop", "replay", "reflect", "redirect", "change", "tamper", "inject", "reseal"
]


class Move(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """What to do with the `nth` frame from `sender` to `receiver`. All others pass."""

    do: Verb
    sender: str
    receiver: str
    nth: Annotated[int, Meta(ge=1)] = 1
    to: Annotated[str | None, Meta(description="For redirect and reseal: who gets it.")] = None
    posing_as: Annotated[str | None, Meta(description="From whom it seems to come.")] = None
    earlier: Annotated[int, Meta(ge=1, description="For replay: which frame comes again.")] = 1
    field: Annotated[
        str, Meta(description="A dotted path into the message, or a byte's place in a frame.")
    ] = ""
    by: Annotated[int, Meta(ge=-(2**31), le=2**31, description="What is added to it.")] = 1
    data: Annotated[
        str, Meta(pattern="^([0-9a-f]{2})*$", description="For inject: the bytes, in hex.")
    ] = ""

    def in_words(self, label: str | None = None) -> str:
        it = f"frame {self.nth} ({label or 'unreadable'}) from {self.sender} to {self.receiver}"
        place = f"byte {self.field}" if self.field.isdigit() else f"field {self.field}"
        onward = f"{self.to or self.receiver} as if from {self.posing_as or self.sender}"
        forged = f"a copy with {self.by} added to {place}" if self.field else f"0x{self.data}"
        return {
            "hijack": f"runs its own handshake with {self.sender} and with {self.receiver}",
            "drop": f"drops {it}",
            "replay": f"delivers {it} twice"
            if self.earlier >= self.nth
            else f"delivers frame {self.earlier} again in place of {it}",
            "reflect": f"sends {it} back to {self.sender}",
            "redirect": f"takes {it} and delivers it to {onward}",
            "change": f"adds {self.by} to {place} of {it}",
            "tamper": f"shifts a value in {it}",
            "inject": f"injects {forged} ahead of {it}",
            "reseal": f"opens {it}, and seals it again for {onward}",
        }[self.do]

"""Back-pressure: bounds on the requests and bytes that one worker holds at once."""

from spamodds.errors import BusyError
from spamodds.settings import Settings

FREE_BYTES = 128 << 10
"""Bodies up to this size are not counted, so that large uploads cannot shut everyday mail out."""


class Room:
    """What is still free."""

    def __init__(self, settings: Settings) -> None:
        self.requests = settings.max_requests
        self.bytes = max(settings.max_pending_bytes, settings.max_body_bytes)


class Seat:
    """One request's share of the room, from entering to leaving."""

    __slots__ = ("_held", "_room")

    def __init__(self, room: Room) -> None:
        if not room.requests:
            raise BusyError("too many requests are under way; try again shortly, or raise --max-requests")
        self._room, self._held = room, 0
        room.requests -= 1

    def check(self, size: int) -> None:
        """Refuse the request unless there is room for `size` bytes now."""
        if size > FREE_BYTES and size - self._held > self._room.bytes:
            raise BusyError(
                "too many large bodies are under way; try again shortly, or raise --max-pending-bytes"
            )

    def hold(self, size: int) -> None:
        """Only bytes that exist are held, so that declaring a length takes nothing from others."""
        if size > FREE_BYTES and size > self._held:
            self.check(size)
            self._room.bytes -= size - self._held
            self._held = size

    def leave(self) -> None:
        self._room.requests += 1
        self._room.bytes += self._held

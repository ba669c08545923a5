"""The layers of the users who were active last, within a bound on their memory."""

from collections import OrderedDict
from contextlib import suppress

from spamodds.feedback.layers import Layers

USER_BYTES = 24 << 20
"""Past this much memory in users' layers, those unused for longest are let go."""
_BYTES_PER_USER = 2048


class ActiveUsers:
    """One thread changes it. Any thread may call `use`."""

    def __init__(self) -> None:
        self.held: OrderedDict[str, Layers] = OrderedDict()
        self._sizes: dict[str, int] = {}
        self._size = 0
        self._changed: set[str] = set()

    def use(self, user: str) -> Layers | None:
        with suppress(KeyError):
            self.held.move_to_end(user)
        return self.held.get(user)

    def change(self, user: str) -> Layers | None:
        """The user's layers, if they are held. The next `trim` measures them again."""
        if user in self.held:
            self._changed.add(user)
        return self.held.get(user)

    def hold(self, user: str, layers: Layers) -> None:
        self.held[user] = layers
        self._changed.add(user)

    def release(self, user: str) -> None:
        self.held.pop(user, None)
        self._changed.discard(user)
        self._size -= self._sizes.pop(user, 0)

    def trim(self) -> None:
        while self._changed:
            user = self._changed.pop()
            size = _BYTES_PER_USER + sum(layer.bytes for layer in self.held[user].values())
            self._size += size - self._sizes.get(user, 0)
            self._sizes[user] = size
        while self._size > USER_BYTES and len(self.held) > 1:
            self.release(self.held.popitem(last=False)[0])

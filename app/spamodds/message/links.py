"""Links: those that HTML names, and the bare addresses in the text."""

from functools import partial
from itertools import chain
from typing import TypeVar

from spamodds.message.addresses import find_addresses
from spamodds.message.limits import MAX_LABEL, MAX_LINKS, MAX_VALUE
from spamodds.message.parts import Link
from spamodds.message.unicode import clean_within, single_spaced

_Item = TypeVar("_Item")
# A third of the cost of calling the class, and a newsletter has dozens of links.
_new_link = partial(tuple.__new__, Link)


def collect_links(named: list[tuple[str, str]], text: str) -> list[Link]:
    """Named links, then the bare ones in the clean text. Past the limit, the middle ones go."""
    bare = find_addresses(text)
    if not named:
        return [_new_link((target, "")) for target in _ends(bare)] if bare else []
    links: dict[Link, None] = {}
    for target, shown in named if len(named) <= MAX_LINKS else _ends(list(dict.fromkeys(named))):
        # Rendered text is single-spaced already, unless cleaning changes it.
        if len(target) > MAX_VALUE or not target.isascii():
            target = single_spaced(clean_within(target, MAX_VALUE))
        if len(shown) > MAX_LABEL or not shown.isascii():
            shown = single_spaced(clean_within(shown, MAX_LABEL))
        if target := target.replace(" ", ""):
            links[_new_link((target, shown.strip()))] = None
    if bare:
        covered = set(chain.from_iterable(links))
        links |= {_new_link((target, "")): None for target in bare if target not in covered}
    return _ends(list(links))


def _ends(items: list[_Item]) -> list[_Item]:
    return items if len(items) <= MAX_LINKS else items[: MAX_LINKS // 2] + items[-MAX_LINKS // 2 :]

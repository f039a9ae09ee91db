"""Another tool's titles as names of ours, which are unique and on one line."""

from collections.abc import Iterable


def tidy(text: str, *, node: bool = False) -> str:
    """The title on one line, and never empty. A node's name has no dot either."""
    text = "".join(char if char.isprintable() else " " for char in text)
    return (text.replace(".", "_") if node else text).strip() or "Untitled"


class Names:
    """Hands out names, each once. It stays quick however often one name is wanted."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._last = dict.fromkeys(taken, 1)

    def take(self, wanted: str) -> str:
        """The wanted name, with a number after it if that is taken."""
        name = wanted
        while name in self._last:
            self._last[wanted] += 1
            name = f"{wanted} {self._last[wanted]}"
        self._last[name] = 1
        return name

"""Keeping a key out of text that is stored or shown."""

import re

# Local servers take a stand-in such as "x" or "test", which is also part of ordinary text.
SHORTEST_SECRET = 12


class Secret:
    def __init__(self, key: str) -> None:
        # As it is, or escaped for JSON or a URL.
        spelled = "".join(rf"(?:\\?{re.escape(letter)}|(?i:(?:\\u00|%){ord(letter):02x}))" for letter in key)
        self._echo = re.compile(spelled if len(key) >= SHORTEST_SECRET else rf"(?<!\w){spelled}(?!\w)") if key else None

    def hidden_in(self, text: str) -> str:
        return self._echo.sub("[API key]", text) if self._echo else text

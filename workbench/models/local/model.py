"""Scores whether one text follows from another."""

import json
import threading
from pathlib import Path

from workbench.document.errors import WorkbenchError
from workbench.models.local.files import check_folder

# Far more than a window of tokens can hold; it spares the tokenizer a huge text.
_MAX_CHARACTERS = 20_000


class TooLong(WorkbenchError):
    """The texts do not fit the model's window."""


class LocalModel:
    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        from workbench.models.local.deberta import Deberta

        check_folder(folder)
        config = json.loads((folder / "config.json").read_bytes())
        self._window: int = config["max_position_embeddings"]
        self._tokenizer = Tokenizer.from_file(folder / "tokenizer.json").compile()
        self._marks = {name: self._encode(f"[{name}]")[0] for name in ("CLS", "SEP", "PAD", "MASK")}
        self._spelled = {token: self._encode(f"[ {name} ]") for name, token in self._marks.items()}
        self._network = Deberta(folder / "model.safetensors", config)
        # One pass already uses every core, so more at once would only take memory.
        self._turn = threading.Lock()

    def score(self, premise: str, hypothesis: str) -> float:
        """The log-odds that the hypothesis follows from the premise. Raises TooLong rather than read only a part."""
        too_long = TooLong(f"The text is longer than the {self._window} tokens that the model can read.")
        if len(premise) + len(hypothesis) > _MAX_CHARACTERS:
            raise too_long
        start, end = self._marks["CLS"], self._marks["SEP"]
        tokens = [start, *self._as_text(premise), end, *self._as_text(hypothesis), end]
        if len(tokens) > self._window:
            raise too_long
        with self._turn:
            follows, does_not = self._network.logits(tokens)
        return follows - does_not

    def _as_text(self, text: str) -> list[int]:
        """The vocabulary itself holds the marks, so no option of the tokenizer stops a text from making one."""
        return [piece for token in self._encode(text) for piece in self._spelled.get(token, [token])]

    def _encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False, padding=None, truncation=None).ids)

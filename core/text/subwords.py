"""The tokenizer of a pretrained model."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

Tokenize = Callable[[str], list[int]]


def read_tokenizer(path: Path) -> Tokenize:
    """Gives the ids of all of a text's tokens, whatever padding or cutting the file asks for."""
    from tokenizers import Tokenizer

    tokenizer: Any = Tokenizer.from_file(str(path))
    if hasattr(tokenizer, "compile"):
        tokenizer.padding = tokenizer.truncation = None
        tokenizer = tokenizer.compile()
    else:  # before 1.0, as it must be wherever transformers is installed
        tokenizer.no_padding()
        tokenizer.no_truncation()
    return lambda text: tokenizer.encode(text.encode(errors="replace").decode()).ids

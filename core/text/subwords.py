"""The tokenizer of a pretrained model."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

Tokenize = Callable[[str], list[int]]


def read_tokenizer(source: Path | str) -> Tokenize:
    """Gives the ids of all of a text's tokens, whatever padding or cutting the file asks for.

    `source` is the path of a `tokenizer.json`, or its content.
    """
    from tokenizers import Tokenizer

    tokenizer: Any = Tokenizer.from_str(
        source if isinstance(source, str) else source.read_text(encoding="utf-8")
    )
    if hasattr(tokenizer, "compile"):
        tokenizer.padding = tokenizer.truncation = None
        tokenizer = tokenizer.compile()
    else:  # before 1.0, as it must be wherever transformers is installed
        tokenizer.no_padding()
        tokenizer.no_truncation()
    return lambda text: tokenizer.encode(text.encode(errors="replace").decode()).ids

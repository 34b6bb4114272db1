import json

import pytest

from core.text.embeddings import read_tokenizer


@pytest.mark.parametrize(
    ("text", "ids"), [("good", [2]), ("good food " * 3, [2, 3] * 3), ("good \ud800", [2, 1])]
)
def test_a_text_is_neither_padded_nor_cut(tmp_path, text, ids):
    path = tmp_path / "tokenizer.json"
    described = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "truncation": {
            "direction": "Right",
            "max_length": 4,
            "strategy": "LongestFirst",
            "stride": 0,
        },
        "padding": {
            "strategy": {"Fixed": 4},
            "direction": "Right",
            "pad_id": 0,
            "pad_type_id": 0,
            "pad_token": "[PAD]",
        },
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {"[PAD]": 0, "[UNK]": 1, "good": 2, "food": 3},
        },
    }
    path.write_text(json.dumps(described))
    assert read_tokenizer(path)(text) == ids

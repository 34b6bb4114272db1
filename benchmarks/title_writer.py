"""The title writer's runtime beside transformers in 32 bits, on the same prompts and one thread.

It needs the extra `train`, and 8 GB of memory.
"""

import time
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.measure import data_folder, measure, report
from benchmarks.rebuild_title_model import read_talks
from core._progress import silent
from core.text.language_model import Chat
from core.text.languages import ENGLISH
from core.toc._document.analysis import analyse
from core.toc._methods.writer import LOCAL_PASSAGES
from core.toc._methods.writer.local import MODEL, Decoder, find_writer
from core.toc._methods.writer.prompts import Prompts

SECTIONS = 4


class Transformers:
    """The peer. Like ours, it reads only what is new, and scores only the last token."""

    def __init__(self) -> None:
        import torch
        from transformers import AutoModelForCausalLM, DynamicCache

        torch.set_num_threads(1)
        self._model = AutoModelForCausalLM.from_pretrained(
            MODEL.repository, revision=MODEL.revision, dtype=torch.float32
        )
        self._cache, self._read = DynamicCache(), list[int]()

    def log_probabilities(self, tokens: Sequence[int]) -> NDArray[np.float32]:
        import torch

        same = [ours == theirs for ours, theirs in zip(self._read, tokens[:-1], strict=False)]
        kept = [*same, False].index(False)
        if kept < len(self._read):
            self._cache.crop(kept - len(self._read))
        with torch.inference_mode():
            new, self._read = torch.tensor([tokens[kept:]]), list(tokens)
            logits = self._model(new, None, None, self._cache, logits_to_keep=1).logits
        return np.asarray(logits[0, -1].log_softmax(0))


def write(chats: Sequence[Chat], is_peer: bool) -> list[tuple[float, list[str], Any]]:
    """For each section the processor's seconds, the headings, and the first token's chances."""
    writer, warnings = find_writer(ENGLISH, silent)
    if writer is None:
        raise SystemExit(warnings[0])
    decoder: Any = Decoder(writer.folder, threads=1)
    if is_peer:
        del decoder.network
        decoder.network = Transformers()
    found = []
    for chat in chats:
        start, headings = time.process_time(), decoder.headings(chat)
        seconds = time.process_time() - start
        found.append((seconds, headings, decoder.network.log_probabilities(decoder.prompt(chat))))
    return found


def main() -> None:
    talk = read_talks(data_folder(__doc__) / "transcripts" / "podcasts-train.jsonl")[0]
    prompts = Prompts(analyse(talk), LOCAL_PASSAGES)
    chats = [prompts.chat(section, [], None) for section in range(2, 2 + SECTIONS)]
    ours, theirs = (measure(write, chats, is_peer) for is_peer in (False, True))
    rows = []
    for name, (_, megabytes, found) in {"Gistbench": ours, "transformers": theirs}.items():
        pairs = list(zip(found, theirs.result, strict=True))
        rows.append(
            {
                "Runtime": name,
                "Seconds, first section": found[0][0],
                "Seconds, each later one": fmean(each[0] for each in found[1:]),
                "MB": megabytes,
                "Same first title": sum(a[1][:1] == b[1][:1] for a, b in pairs),
                "KL divergence, first token": fmean(np.exp(b[2]) @ (b[2] - a[2]) for a, b in pairs),
                "Titles": "; ".join(each[1][0] for each in found),
            }
        )
    report(f"Writing three headings for each of {SECTIONS} sections of a podcast", rows)


if __name__ == "__main__":
    main()

"""The title writer's runtime beside transformers in 32 bits, on the same prompts and one thread.

It needs the extra `train`.
"""

import time
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from benchmarks.measure import data_folder, measure, report
from benchmarks.rebuild_title_model import read_talks
from core._progress import silent
from core.text.languages import ENGLISH
from core.text.t5_graph import adapter_changes
from core.toc._document.analysis import analyse
from core.toc._methods.writer import LOCAL_PASSAGES
from core.toc._methods.writer.local import MODEL, WRITER, Decoder, find_writer, prompt_tokens
from core.toc._methods.writer.prompts import Prompts


class Transformers:
    """The peer, under the same search. Like ours, it has the adapter merged and a cache."""

    def __init__(self) -> None:
        import torch
        from transformers import T5ForConditionalGeneration

        torch.set_num_threads(1)
        torch.set_grad_enabled(False)
        self._model = T5ForConditionalGeneration.from_pretrained(
            MODEL.repository, revision=MODEL.revision, dtype=torch.float32
        )
        adapter = load_file(WRITER.adapter)
        for name, weight in self._model.named_parameters():
            weight += torch.as_tensor(adapter_changes(name, adapter))

    def read(self, tokens: Sequence[int]) -> None:
        import torch

        self._text = self._model.encoder(torch.tensor([tokens])).last_hidden_state
        self._cache: Any = None

    def extend(self, answers: Sequence[int], tokens: Sequence[int]) -> NDArray[np.float32]:
        import torch

        if self._cache is not None:
            self._cache.reorder_cache(torch.tensor(answers))
        found = self._model(
            encoder_outputs=(self._text.expand(len(tokens), -1, -1),),
            decoder_input_ids=torch.tensor(tokens)[:, None],
            cache=self._cache,
        )
        self._cache = found.cache
        return np.asarray(found.logits[:, 0].log_softmax(1))


def write(digests: Sequence[str], is_peer: bool) -> list[tuple[float, list[str], Any]]:
    """For each section the processor's seconds, the headings, and the first token's chances."""
    writer, warnings = find_writer(ENGLISH, silent)
    if writer is None:
        raise SystemExit(warnings[0])
    decoder: Any = Decoder(writer.folder, threads=1)
    if is_peer:
        del decoder.network
        decoder.network = Transformers()
    found = []
    for digest in digests:
        start, headings = time.process_time(), decoder.headings(digest, None)
        seconds = time.process_time() - start
        decoder.network.read(prompt_tokens(decoder.tokenizer, digest))
        found.append((seconds, headings, decoder.network.extend([0], [0])[0]))
    return found


def main() -> None:
    talk = read_talks(data_folder(__doc__) / "transcripts" / "podcasts-test.jsonl")[0]
    prompts = Prompts(analyse(talk), LOCAL_PASSAGES)
    digests = [prompts.digest(place + 1, []) for place in range(len(talk.children))]
    ours, theirs = (measure(write, digests, is_peer) for is_peer in (False, True))
    rows = []
    for name, (_, megabytes, found) in {"Gistbench": ours, "transformers": theirs}.items():
        pairs = list(zip(found, theirs.result, strict=True))
        rows.append(
            {
                "Runtime": name,
                "CPU seconds a section": fmean(each[0] for each in found),
                "MB": megabytes,
                "Same first title": sum(a[1][:1] == b[1][:1] for a, b in pairs),
                "KL divergence, first token": fmean(np.exp(b[2]) @ (b[2] - a[2]) for a, b in pairs),
                "Titles": "; ".join(each[1][0] for each in found),
            }
        )
    report(f"Writing the headings of a podcast's {len(digests)} sections", rows)


if __name__ == "__main__":
    main()

"""The writer: flan-t5-small from the hub, with the adapter and the ranker that ship."""

import os
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

import numpy as np

from core._archive import Format
from core._errors import InputError
from core._progress import Progress
from core._threads import available_cores
from core.text.hub import DownloadError, HubModel
from core.text.subwords import Tokenize, read_tokenizer
from core.toc._methods.default.candidates.composer import Wording
from core.toc._methods.default.candidates.phrases import Phrase
from core.toc._methods.default.pool import Pool
from core.toc._methods.default.writer.prompts import Vocabulary, prompt
from core.toc._methods.default.writer.search import Request, Title, Tokens, likelihoods
from core.toc._methods.default.writer.t5 import END, T5
from core.toc._network.model import Array, Network

BASE = HubModel(
    "google/flan-t5-small",
    "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab",
    ("tokenizer.json", "model.safetensors"),
    purpose="title writer",
    megabytes=310,
)
SETTING = "GISTBENCH_TITLE_WRITER"  # "off", or a folder that holds the base model's two files
ADAPTER = Path(__file__).parents[3] / "_shipped" / "writer.model"
FORMAT = Format("title writer")

_LONGEST_PROMPT = 160  # tokens
_SCORED = 10  # of each section's quick candidates
_SECTIONS_A_BATCH = 8
_UNKNOWN = 2  # the token for a character that the vocabulary lacks
_loading = threading.Lock()

_Answers = dict[Request, dict[Title, float]]


@dataclass(frozen=True, eq=False)
class Writer:
    network: T5
    tokenize: Tokenize
    ranker: Network  # of the quick candidates and the written ones together
    # The last document's, since a user who moves a boundary changes only a few sections.
    _latest: list[_Answers] = field(default_factory=lambda: [{}])

    def write(self, finalists: Pool, scores: Array, progress: Progress) -> dict[Wording, float]:
        """The best of the `finalists` and some new titles, each with its log likelihood."""
        ranked = [[finalists.drafts[row] for row in rows] for rows in finalists.by_section(scores)]
        sections = [section for section, drafts in enumerate(ranked) if drafts]
        text, vocabulary = finalists.text, Vocabulary(finalists)
        tokens_of = cache(lambda word: self._tokens_of_word(text.spell([word])))

        def request(section: int) -> tuple[Request, Callable[[Title], Phrase]]:
            """And how to read a title of its answer as the document's words."""
            asked = prompt(finalists, ranked, section)
            words = {tokens_of(word): word for word in vocabulary.of(section, asked)}
            phrases = (draft.words for draft in reversed(ranked[section][:_SCORED]))
            given = {tuple(map(tokens_of, phrase)): phrase for phrase in phrases}
            return Request(
                (*self._tokens(asked)[: _LONGEST_PROMPT - 1], END),
                frozenset(tokens for tokens in words if tokens and _UNKNOWN not in tokens),
                frozenset(given),
            ), lambda title: given.get(title) or tuple(words[tokens] for tokens in title)

        requests = {section: request(section) for section in sections}
        answers = self._answers([asked for asked, _ in requests.values()], progress)
        return {
            (section, phrase_of(title)): likelihood
            for section, (asked, phrase_of) in requests.items()
            for title, likelihood in answers[asked].items()
        }

    def _answers(self, asked: Sequence[Request], progress: Progress) -> _Answers:
        known, size = self._latest[0], _SECTIONS_A_BATCH
        answers = {each: known[each] for each in asked if each in known}
        new = [each for each in dict.fromkeys(asked) if each not in known]
        batches = [new[first : first + size] for first in range(0, len(new), size)]
        total, threads = len(answers) + len(new), ThreadPoolExecutor(available_cores())
        try:
            progress("Writing the titles", len(answers), total)
            found = threads.map(partial(likelihoods, self.network), batches)
            for batch, titles in zip(batches, found, strict=True):
                answers.update(zip(batch, titles, strict=True))
                progress("Writing the titles", len(answers), total)
        finally:
            threads.shutdown(cancel_futures=True)
        self._latest[0] = answers
        return answers

    def _tokens(self, text: str) -> Tokens:
        return tuple(self.tokenize(text)[:-1])

    def _tokens_of_word(self, word: str) -> Tokens:
        # These two follow their word with no space.
        return self._tokens(f"the{word}")[1:] if word in (",", "'s") else self._tokens(word)


def find_writer(progress: Progress) -> tuple[Writer | None, list[str]]:
    """The writer, or None and a warning that says why."""
    setting = os.environ.get(SETTING, "")
    try:
        if setting.lower() == "off":
            raise DownloadError(f"{SETTING} turns the title writer off")
        folder = Path(setting) if setting else BASE.folder(progress)
    except DownloadError as error:
        return None, [f"{error}, so these are the quick titles."]
    progress("Loading the title writer", 0, None)
    with _loading:
        return _shipped(folder), []


@cache
def _shipped(folder: Path) -> Writer:
    with FORMAT.open(ADAPTER) as archive:
        ranker = Network.unpack("ranker", archive.data["ranker"], archive.arrays)
    return Writer(*adapted(folder, archive.arrays), ranker)


def adapted(folder: Path, adapter: Mapping[str, Array]) -> tuple[T5, Tokenize]:
    """The network and its tokenizer. Each weight gains the product of its `up` and `down`."""
    from safetensors.numpy import load_file

    try:
        tokenize = read_tokenizer(folder / BASE.files[0])
        weights = load_file(folder / BASE.files[1])
        for name in [key.removesuffix("/up") for key in adapter if key.endswith("/up")]:
            up, down = (adapter[f"{name}/{part}"].astype(np.float32) for part in ("up", "down"))
            weights[name] += up @ down
    except Exception as error:  # both libraries raise bare exceptions for a bad file
        raise InputError(
            f"{folder} does not hold a whole {' and '.join(BASE.files)} of {BASE.repository}. "
            f"Put them there, or set {SETTING}=off."
        ) from error
    return T5(weights), tokenize

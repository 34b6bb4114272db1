"""Replies for the mock endpoint, as from a language model that reads the sample restaurants."""

import json
import re

from core.reviews._revision.asking import CONTROLS, TRIAL, Pair

KNOWN = TRIAL | {pair: word == "yes" for word, pairs in CONTROLS.items() for pair in pairs}
PARKING = "There is nowhere to park"


class Reader:
    """It rewords the complaints of service, finds parking, and drops the complaints of price."""

    def __init__(self):
        self.twins = None

    def __call__(self, message):
        first, *rest = lines = message.splitlines()
        if first == "Known:":
            cited = [line.split()[0] for line in rest if re.match(r"\d+ .*park", line.lower())]
            return f"complaint | {PARKING} | {', '.join(cited)}" if cited else "NONE"
        if first.startswith("1 {"):
            pairs = (Pair(**json.loads(line.partition(" ")[2])) for line in lines)
            return "\n".join(f"{n}. {self.answer(pair)}" for n, pair in enumerate(pairs, 1))
        if first.startswith("1 "):
            return " = ".join(n.split()[0] for n in lines if self.twins and self.twins(n)) or "NONE"
        if first == "Complaints:" and "service" in message:
            return "The service is slow or rude"
        return "NONE" if first == "Complaints:" and "price" in message else json.loads(rest[0])

    def answer(self, pair):
        said = "park" in pair.review.lower() if pair.finding == PARKING else len(pair.review) % 5
        return "Yes" if KNOWN.get(pair, said) else "No"

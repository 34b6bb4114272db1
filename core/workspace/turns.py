"""The queue in which long jobs wait, so that a server with many of them keeps answering."""

import threading
from bisect import insort
from dataclasses import dataclass, field


@dataclass(eq=False)
class Turn:
    round: int
    begun: threading.Event = field(default_factory=threading.Event)


class Queue:
    """Turns go in rounds. A person has one in each, however many jobs they start."""

    def __init__(self, at_once: int) -> None:
        self.at_once = at_once
        self._waiting: list[Turn] = []
        self._begun: set[Turn] = set()
        self._round = 0
        self._next_round_of: dict[str | None, int] = {}
        self._lock = threading.Lock()

    def join(self, person: str | None) -> Turn:
        with self._lock:
            turn = Turn(max(self._round, self._next_round_of.get(person, 0)))
            self._next_round_of[person] = turn.round + 1
            insort(self._waiting, turn, key=lambda each: each.round)
            self._begin_turns()
            return turn

    def leave(self, turn: Turn) -> None:
        with self._lock:
            self._begun.discard(turn)
            if turn in self._waiting:
                self._waiting.remove(turn)
            self._begin_turns()

    def place(self, turn: Turn) -> int | None:
        """1 for the next to begin, and None for one that is not waiting."""
        with self._lock:
            return self._waiting.index(turn) + 1 if turn in self._waiting else None

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    def _begin_turns(self) -> None:
        while self._waiting and len(self._begun) < self.at_once:
            turn = self._waiting.pop(0)
            self._round = turn.round
            self._begun.add(turn)
            turn.begun.set()

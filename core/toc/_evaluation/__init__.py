"""Generated titles against the authors' own: the experiments of 4.5."""

from core.toc._evaluation.protocol import evaluate
from core.toc._evaluation.tables import Evaluation

__all__ = ["Evaluation", "evaluate"]

"""Many texts cut at their spaces at once, so that work on a word is done once for all its uses."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray


class Runs(NamedTuple):
    """The texts' runs of characters between spaces, laid end to end."""

    distinct: list[str]  # "" is among them where a text starts or ends with a space
    numbers: NDArray[np.int32]  # each run's place in `distinct`
    texts: NDArray[np.int64]  # and the text that it is from


def runs_of(texts: Sequence[str]) -> Runs:
    try:
        array = pa.array(texts, pa.large_string())
    except UnicodeEncodeError:  # half of an emoji, which is no part of a word
        array = pa.array([text.encode(errors="replace") for text in texts], pa.large_string())
    split = pc.ascii_split_whitespace(array)
    coded = split.flatten().dictionary_encode()
    distinct = coded.dictionary.to_numpy(zero_copy_only=False).tolist()
    return Runs(distinct, coded.indices.to_numpy(), split.value_parent_indices().to_numpy())

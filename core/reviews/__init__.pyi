from ._corpus import Corpus as Corpus
from ._corpus import Keyphrase as Keyphrase
from ._corpus import Review as Review

from ._corpus import Corpus as Corpus
from ._corpus import Keyphrase as Keyphrase
from ._corpus import Review as Review
from ._reading import read as read
from ._reading import stream as stream
from ._reading.gold_clusters import read_clusters as read_clusters

from ._phrase_map import phrase_map as phrase_map
from ._similarity_heat_map import similarity_heat_map as similarity_heat_map
from ._trace import trace as trace

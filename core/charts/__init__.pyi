from ._method_scores import method_scores as method_scores
from ._phrase_map import phrase_map as phrase_map
from ._precision_recall import precision_recall as precision_recall
from ._product_comparison import product_comparison as product_comparison
from ._pros_and_cons import pros_and_cons as pros_and_cons
from ._similarity_heat_map import similarity_heat_map as similarity_heat_map
from ._threshold_curves import threshold_curves as threshold_curves
from ._trace import trace as trace

from ._reading import read as read
from ._tree import Node as Node

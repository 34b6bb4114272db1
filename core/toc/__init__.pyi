from ._tree import Node as Node

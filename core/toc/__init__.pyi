from ._contents import Contents as Contents
from ._export import export as export
from ._generation import generate as generate
from ._model import TitleModel as TitleModel
from ._model import load as load
from ._reading import read as read
from ._training import train as train
from ._tree import Node as Node

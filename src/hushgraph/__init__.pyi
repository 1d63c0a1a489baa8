from .errors import InputError as InputError
from .graph.model import Graph as Graph

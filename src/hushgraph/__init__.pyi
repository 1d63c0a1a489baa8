from .errors import InputError as InputError
from .estimate import Estimate as Estimate
from .evaluation.lookalike import lookalike as lookalike
from .graph.model import Graph as Graph
from .privacy.guarantee import Guarantee as Guarantee
from .privacy.randomness import InsecureSeed as InsecureSeed
from .statistics.triangles import triangles as triangles

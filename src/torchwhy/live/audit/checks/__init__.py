"""One check a file. Each `Rule` in it belongs to the section of an answer."""

from .activations import Activations
from .batch_mixing import BatchMixing
from .broadcasting import Broadcasting
from .checkpoints import Checkpoints
from .clipping import Clipping
from .gradients import Gradients
from .input_scale import InputScale
from .kept_graphs import KeptGraphs
from .missing_gradients import MissingGradients
from .modes import Modes
from .nan import NotANumber
from .schedule import Schedule
from .untrained import Untrained

CHECKS = (
    Activations,
    Broadcasting,
    Gradients,
    Clipping,
    Untrained,
    MissingGradients,
    Modes,
    BatchMixing,
    NotANumber,
    Schedule,
    KeptGraphs,
    InputScale,
    Checkpoints,
)

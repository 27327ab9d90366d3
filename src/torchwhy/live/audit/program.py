"""What is known of the watched program. The auditor writes it, and the checks read it."""

from __future__ import annotations

from typing import Any

from .events import Model, Pass
from .notes import Notes
from .tensors import layers_of, own_parameters, torch

_WRAPPERS = ("DistributedDataParallel", "DataParallel", "FullyShardedDataParallel")


class Program:
    def __init__(self) -> None:
        self.models: Notes[Model] = Notes()
        # Each optimizer, with the number of its steps.
        self.optimizers: Notes[int] = Notes()
        self.steps = 0
        # The ids of the parameters that an optimizer was given, and that one has stepped.
        self.optimized: set[int] = set()
        self.stepped: set[int] = set()
        # The modules whose weights came from a checkpoint or a copy.
        self.loaded: Notes[None] = Notes()
        # For a module: whether its last `eval()` was the reader's own, and not a library's.
        self.is_eval_readers: Notes[bool] = Notes()
        # The modules that are running, the innermost last, and the pass that they belong to.
        self.running: list[Any] = []
        self.current: Pass | None = None
        # For a tensor: the passes from whose results it was computed.
        self.sources: Notes[frozenset[Pass]] = Notes()
        # The batch size of the DataLoader that was started last.
        self.batch_size: int | None = None
        self.has_loaded_a_file = False
        self.uses_grad_scaler = False
        self.has_compiled_code = False

    def model_of(self, module: Any) -> Model | None:
        """This returns None for a module without parameters, such as a loss or a transform."""
        module = unwrapped(module)
        if module not in self.models:
            ids = frozenset(id(each) for x in layers_of(module) for each in own_parameters(x))
            if ids:
                self.models[module] = Model(type(module).__name__, ids)
        return self.models.get(module)

    def is_trained(self, model: Model) -> bool:
        return not model.parameters.isdisjoint(self.stepped)

    def is_new(self, layer: Any) -> bool:
        """This returns whether a layer still has the random weights that it was made with."""
        # Transformers marks what `from_pretrained` loads, and does not call `load_state_dict`.
        own = [layer, *own_parameters(layer)]
        return layer not in self.loaded and not any("_is_hf_initialized" in vars(x) for x in own)

    def name_of(self, layer: Any) -> str:
        """This returns a text such as `Net.blocks.0`, or else the layer's class."""
        names = [
            f"{model.name}.{path}"
            for module, model in self.models.items()
            for path, each in module.named_modules()
            if each is layer and path
        ]
        return max(names, key=len, default=type(layer).__name__)


def unwrapped(module: Any) -> Any:
    while type(module).__name__ in (*_WRAPPERS, "OptimizedModule"):
        inner = next(module.children(), None)
        if not isinstance(inner, torch.nn.Module):
            break
        module = inner
    return module

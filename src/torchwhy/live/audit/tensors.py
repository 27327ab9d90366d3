"""Reading the program's tensors without changing what it computes."""

from __future__ import annotations

import sys
from typing import Any, Iterator

# The audit is imported after the program's PyTorch, and never imports one itself.
torch: Any = sys.modules.get("torch")

_MAX_ITEMS = 32
_SAMPLE = 100_000


def is_plain(value: Any) -> bool:
    """A subclass may run code of its own when it is read: a DTensor waits for the other ranks."""
    return (
        type(value) in (torch.Tensor, torch.nn.Parameter)
        and value.layout is torch.strided
        and not (value.is_meta or value.is_nested or value.is_quantized)
    )


def tensors_in(value: Any, depth: int = 2) -> Iterator[Any]:
    """This yields the plain tensors in a value, or in its lists and dictionaries."""
    if isinstance(value, (list, tuple, dict)):
        items = dict.values(value) if isinstance(value, dict) else value
        for _, item in zip(range(_MAX_ITEMS if depth else 0), items):
            yield from tensors_in(item, depth - 1)
    elif is_plain(value):
        yield value


def is_recording() -> bool:
    """Under a tracer, `vmap` or a CUDA graph, our own operations would join the program's."""
    return bool(
        torch._C._len_torch_dispatch_stack()
        or torch._C._are_functorch_transforms_active()
        or torch._C._get_tracing_state()
        or (torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing())
    )


def gradient(parameter: Any) -> Any:
    return parameter.grad if parameter.is_leaf else None  # PyTorch warns about any other


def is_nonzero(tensor: Any) -> bool:
    """A tensor that cannot be read counts as not zero."""
    return tensor is not None and (not is_plain(tensor) or bool(tensor.detach().any()))


def fingerprint(parameter: Any) -> float:
    """This returns a number that changes when the parameter is trained."""
    values = parameter.detach()
    # A sample of the rows, so that a large model needs neither time nor memory for it.
    rows = values[:: max(1, values.numel() // _SAMPLE)] if values.dim() else values
    return float(rows.abs().sum(dtype=torch.float32))


def layers_of(module: Any) -> list[Any]:
    """This returns a module and all that it holds. A class may have replaced `modules()`."""
    found = {id(module): module}
    for child in filter(lambda each: each is not None, module._modules.values()):
        found.update((id(each), each) for each in layers_of(child))
    return list(found.values())


def own_parameters(layer: Any) -> list[Any]:
    """A class may have replaced `parameters()` too, and we run none of the reader's code."""
    return [each for each in layer._parameters.values() if each is not None]


def parameters_of(optimizer: Any) -> list[Any]:
    return [each for group in optimizer.param_groups for each in group["params"]]


def leaves(node: Any) -> Iterator[Any]:
    """This yields the tensors that a backward pass from that node of the graph would reach."""
    seen, waiting = set(), [node]
    while waiting:
        node = waiting.pop()
        if node is not None and node not in seen:
            seen.add(node)
            if type(node).__name__ == "AccumulateGrad":
                yield node.variable
            waiting.extend(each for each, _ in node.next_functions)

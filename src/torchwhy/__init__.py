"""Answers to PyTorch errors, with every snippet run."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from torchwhy.lookup.core.explanation import Explanation

__all__ = ["explain", "load_ipython_extension", "unload_ipython_extension"]


def explain(text: str | bytes | BaseException) -> "Explanation":
    """Find the answer to an error, a log or a question, offline.

    For an exception, `facts` describes the program that raised it.
    Raises ValueError if the text is over the limit of 50 MB.
    """
    from torchwhy.lookup.explain import explain

    return explain(text)


def load_ipython_extension(shell: Any) -> None:
    """`%load_ext torchwhy`: put the answer under each traceback, and add `%audit`."""
    from torchwhy.output.ipython_extension import load

    load(shell)


def unload_ipython_extension(shell: Any) -> None:
    from torchwhy.output.ipython_extension import unload

    unload(shell)

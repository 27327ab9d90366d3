"""A function mode has to make each call again itself. This makes it the same call as before."""

from __future__ import annotations

import functools
import sys
from types import CodeType, FrameType, FunctionType
from typing import Any

_CALL = (lambda function, arguments, keywords: function(*arguments, **keywords)).__code__


def caller_and_keywords(
    function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]
) -> tuple[FrameType, dict[str, Any]]:
    """This returns the frame that called the function, and all the keywords that it gave.

    A function written in Python lists its own arguments for the mode, and may leave one out, as
    `l1_loss` does with `weight`.
    """
    frame = sys._getframe(2)
    own = frame.f_back
    if frame.f_code.co_name != "handle_torch_function" or not (own and own.f_back):
        return frame, keywords
    if own.f_code is getattr(function, "__code__", None):
        for name in _parameters(own.f_code, len(arguments)):
            if name not in keywords:
                keywords = {**keywords, name: own.f_locals[name]}
    return own.f_back, keywords


def as_called_from(caller: FrameType) -> Any:
    """This returns a function that makes a call as if on the caller's line, in its module.

    A warning names that line, and the program's filters of warnings may name that module.
    """
    code = _code_at(caller.f_code.co_filename, caller.f_lineno or 1)
    return FunctionType(code, caller.f_globals)


@functools.lru_cache(None)
def _parameters(code: CodeType, given: int) -> tuple[str, ...]:
    """This returns the names of those that come after so many positional arguments."""
    return code.co_varnames[
        min(given, code.co_argcount) : code.co_argcount + code.co_kwonlyargcount
    ]


@functools.lru_cache(4096)
def _code_at(filename: str, line: int) -> CodeType:
    return _CALL.replace(co_filename=filename, co_firstlineno=line)

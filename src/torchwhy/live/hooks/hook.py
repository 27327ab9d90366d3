"""Lets us follow the calls of one of Python's functions, which goes on working as before."""

from __future__ import annotations

TYPE_CHECKING = False  # `run` loads this file before the program, which may have its own typing.py
if TYPE_CHECKING:
    from typing import Any, Callable


class Hook:
    """A hook replaces `owner.name` with a function that also calls `before` or `after` it."""

    def __init__(
        self,
        owner: object,
        name: str,
        after: Callable[..., None] | None = None,
        before: Callable[..., None] | None = None,
    ) -> None:
        self._owner, self._name, self._original = owner, name, getattr(owner, name)
        self._is_removed = False

        def tell(listener: Any, arguments: Any, keywords: Any) -> None:
            try:
                if listener and not self._is_removed:
                    listener(*arguments, **keywords)
            except Exception:
                pass  # our failure is never the program's

        def replacement(*arguments: Any, **keywords: Any) -> Any:
            tell(before, arguments, keywords)
            try:
                result = self._original(*arguments, **keywords)
            except BaseException as error:
                hide_our_frame(error)
                raise
            tell(after, arguments, keywords)
            return result

        self._replacement = replacement
        put_in_place(owner, name, replacement)

    def remove(self) -> None:
        self._is_removed = True  # another library may have wrapped ours since
        if getattr(self._owner, self._name) is self._replacement:
            setattr(self._owner, self._name, self._original)


def hide_our_frame(error: BaseException) -> None:
    """Call this before a bare `raise`, so that the program's traceback has no frame of ours."""
    if error.__traceback__:
        error.__traceback__ = error.__traceback__.tb_next


def put_in_place(owner: Any, name: str, replacement: Any) -> None:
    """This sets `owner.name` to a function that `help`, `inspect` and `pickle` take for the old."""
    replacement.__wrapped__ = original = getattr(owner, name)
    replacement.__name__, replacement.__doc__ = name, original.__doc__
    if isinstance(owner, type):
        replacement.__module__, replacement.__qualname__ = owner.__module__, original.__qualname__
    else:
        replacement.__module__, replacement.__qualname__ = owner.__name__, name
    setattr(owner, name, replacement)

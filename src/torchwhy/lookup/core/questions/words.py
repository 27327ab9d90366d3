"""A question -> the words and terms that it is searched by. A term is a word's stem."""

from collections.abc import Callable, Container, Sequence

from torchwhy.lookup.core import rules
from torchwhy.lookup.core.runtime import Pattern, ascii_lower, distinct

_WORD = Pattern(r"[a-z]{1,2}[0-9]+(?![a-z0-9])|[0-9]d(?![a-z])|[a-z]+|[0-9]+|->")
_NEGATION = Pattern(r"(?:ca|wo)?n't|\b(?:cannot|cant|wont|doesnt|dont|isnt)\b")
# "pre-trained" is "pretrained".
_PREFIX = Pattern(r"\b(pre|re|un|up|down|sub|auto)-(?=[a-z])")
# And "drop out" is "dropout".
_SPLIT_WORD = Pattern(
    r"\b(back(?=[ -]prop)|pre(?= train)|auto(?= (?:enc|grad|cast))|soft(?=[ -]max)|drop(?=[ -]out)"
    r"|over(?=[ -]fit)|check(?=[ -]point)|data(?=[ -]sets?\b)|tensor(?=[ -]board)"
    r"|(?:up|down)(?= sampl)|hyper(?=[ -]param)|bi(?=[ -](?:direct|lstm)))[ -]"
)
# "Can't find my GPU" is "does not see it", and not "find the maximum".
_NOT_FOUND = Pattern(r"(?:not|unable to) (?:find|found)")
_FORWARD, _BACKWARD = ("to", "into", "->"), ("from",)
_FILLERS = ("a", "an", "the", "my", "i", "pytorch", "torch")


def question_words(text: str) -> list[str]:
    text = _NEGATION.sub(" not", ascii_lower(text).replace("c++", "cpp"))
    text = _SPLIT_WORD.sub(r"\1", _PREFIX.sub(r"\1", text))
    return _WORD.findall(_NOT_FOUND.sub("not detect", text))


def regular_stem(word: str, endings: Sequence[str], stems: Container[str]) -> str:
    """The known stem that is left when the shortest ending is taken off, or else the word."""
    for ending in endings:
        stem = word[: len(word) - len(ending)]
        if word.endswith(ending) and len(stem) >= rules.SHORTEST_STEM and stem in stems:
            return stem
    return word


def in_order(words: list[str], terms_of: Callable[[str], list[str]]) -> list[str]:
    """The terms, with each stop word as `_of`: "value of a tensor" is not "value in a tensor"."""
    kept = [word for word in words if word not in _FILLERS]
    return distinct([term for word in kept for term in terms_of(word) or [f"_{word}"]])


def directions(words: list[str], terms_of: Callable[[str], list[str]]) -> list[tuple[str, str]]:
    """Each (source, destination) in "numpy array to tensor" or "a tensor from a list"."""
    pairs = []
    for index, word in enumerate(words):
        if word in _FORWARD or word in _BACKWARD:
            left = [term for each in words[:index] for term in terms_of(each)]
            right = [term for each in words[index + 1 :] for term in terms_of(each)]
            left, right = left[-rules.DIRECTION_REACH :], right[: rules.DIRECTION_REACH + 1]
            sources, destinations = (left, right) if word in _FORWARD else (right, left)
            pairs += [(a, b) for a in sources for b in destinations if a != b]
    return pairs

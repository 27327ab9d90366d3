"""An entry of the log -> the wordings that its message holds, wholly or in part."""

from dataclasses import dataclass, replace

from torchwhy.lookup.core import limits, rules
from torchwhy.lookup.core.error_index import ErrorIndex, IndexedWording
from torchwhy.lookup.core.matching.conditions import allows, is_in_view
from torchwhy.lookup.core.matching.origin import Origin
from torchwhy.lookup.core.matching.partial_wording import Alignment, WordingWords, align, words_of
from torchwhy.lookup.core.matching.whole_wording import Message, Occurrence, find_whole
from torchwhy.lookup.core.reading.log import Entry
from torchwhy.lookup.core.runtime import Pattern, ordered
from torchwhy.lookup.core.spelling import is_typo_of

_ENDS_IN_A_WORD = Pattern(r"\b[a-z]+ \Z")


@dataclass(kw_only=True)
class Hit:
    wording: IndexedWording
    score: int
    # Whether it is sure enough to be the answer. Otherwise its page is only related.
    is_sure: bool
    # None unless the whole wording is there.
    values: dict[str, str] | None = None


def find_hits(index: ErrorIndex, entry: Entry, origin: Origin) -> list[Hit]:
    """The hits, best first. If the first is sure, no other answer fits as well."""
    if origin.rival:
        return []
    hits = _Matcher(index, entry, origin).hits()
    hits = ordered(hits, key=lambda hit: (0 if hit.is_sure else 1, -hit.score))
    rivals = [h for h in hits if h.is_sure and h.wording.answer != hits[0].wording.answer]
    if rivals and hits[0].score - rivals[0].score < rules.MARGIN:
        return [replace(hit, is_sure=False) for hit in hits]
    return hits


class _Matcher:
    def __init__(self, index: ErrorIndex, entry: Entry, origin: Origin) -> None:
        self._index, self._entry, self._origin = index, entry, origin
        self._text = entry.message[: limits.MESSAGE_CHARACTERS]
        # Some wordings include the exception's name, and some exceptions have nothing else.
        self._message = Message(f"{entry.type}: {self._text}" if entry.type else self._text)
        self._first_line = self._message.original.split("\n")[0]

    def hits(self) -> list[Hit]:
        index, squeezed = self._index, self._message.squeezed
        hits, whole = [], set()
        for number in [number for number, key in enumerate(index.keys) if key in squeezed]:
            wording = index.wording(number)
            if found := find_whole(wording.text, self._message):
                whole.add(number)
                if hit := self._whole_hit(wording, index.weights[number], found):
                    hits.append(hit)
        if not any(hit.is_sure for hit in hits):
            hits += self._partial_hits(self._text, whole)
        if not any(hit.is_sure for hit in hits) and (cut := self._before_typed_words()):
            hits += [hit for hit in self._partial_hits(cut, whole) if hit.is_sure]
        return hits

    def _before_typed_words(self) -> str:
        """The start of an exception's message, if a person's own words follow it."""
        typed = rules.TYPED_WORDS.search(self._text) if self._entry.type else None
        return self._text[: typed.start()] if typed else ""

    def _partial_hits(self, text: str, whole: set[int]) -> list[Hit]:
        words = words_of(text)[: limits.MESSAGE_WORDS]
        others = [number for number in self._candidates(words) if number not in whole]
        hits = [self._partial_hit(self._index.wording(number), words) for number in others]
        return [hit for hit in hits if hit]

    def _whole_hit(self, wording: IndexedWording, weight: int, found: Occurrence) -> Hit | None:
        if self._is_anothers(wording):
            return None
        if not self._meets_conditions(wording, found):
            # PyTorch itself lacks a library that no page names. The pages on others may help.
            is_related = self._origin.is_everyday and self._origin.library == "torch"
            return Hit(wording=wording, score=1, is_sure=False) if is_related else None
        is_tail = weight < rules.SHORT_WEIGHT and self._is_inside_a_clause(wording, found)
        if is_tail and not self._origin.shows_pytorch:
            return None
        score = max(weight, 1)
        if wording.when:
            score += rules.WHEN_BONUS
        if wording.alongside:
            score += rules.ALONGSIDE_BONUS
        if found.start < len(self._first_line) and not self._first_line.endswith(":"):
            score *= rules.FIRST_LINE_FACTOR
        is_sure = not is_tail and self._has_what_it_needs(wording)
        return Hit(wording=wording, score=score, is_sure=is_sure, values=found.values)

    def _meets_conditions(self, wording: IndexedWording, found: Occurrence) -> bool:
        is_bare = rules.BARE_WORDING.search(wording.text)
        if is_bare and not self._first_line.rstrip(": ").endswith(wording.text):
            return False
        return allows(wording.when, wording.unless, found.values)

    def _is_inside_a_clause(self, wording: IndexedWording, found: Occurrence) -> bool:
        """Whether a word comes right before it, as "list" does before "index out of range"."""
        if self._entry.kind == "crash" or wording.text.lstrip("'\"`").startswith("{"):
            return False
        return bool(_ENDS_IN_A_WORD.search(self._message.original[: found.start][-40:]))

    def _has_what_it_needs(self, wording: IndexedWording) -> bool:
        """Whether all that the wording needs around it is in view."""
        if wording.is_in_passing or (wording.is_generic and not self._origin.shows_pytorch):
            return False
        return is_in_view(wording.alongside, self._origin.context)

    def _is_anothers(self, wording: IndexedWording) -> bool:
        """Whether the message belongs to another page or library, and is not even related."""
        origin = self._origin
        if not self._has_what_it_needs(wording):
            # A bare message may be from a PyTorch program. A traceback that shows none is not.
            return bool(wording.alongside) or (wording.is_generic and origin.has_traceback)
        is_pythons = wording.is_pythons or origin.is_pythons
        return is_pythons and origin.is_unrelated and not wording.alongside

    def _candidates(self, words: list[str]) -> list[int]:
        """The wordings that share most with the message, for their length."""
        index = self._index
        shared: dict[int, int] = {}
        for word in set(words):
            for number in index.users.get(word, ()):
                shared[number] = shared.get(number, 0) + index.word_weights[word]
        promise = [
            (-weight * weight // (index.weights[n] + 200), n) for n, weight in shared.items()
        ]
        return [number for _, number in sorted(promise)[: limits.ALIGNED_WORDINGS]]

    def _partial_hit(self, wording: IndexedWording, words: list[str]) -> Hit | None:
        origin, weights = self._origin, self._index.word_weights
        is_plain = wording.is_pythons or origin.is_everyday
        if is_plain or origin.is_unrelated or self._is_anothers(wording):
            return None
        own = WordingWords(wording.text)
        fit = align(own, self._without_typos(words, own), weights, bool(self._entry.type))
        # Other libraries word many errors alike, but say "array" where PyTorch says "tensor".
        if not origin.shows_pytorch and any(map(rules.PYTORCH.search, fit.missing)):
            return None
        lost = sum([weights[word] for word in fit.missing])
        percent = 100 * fit.weight // max(fit.weight + lost, 1)
        is_sure = (
            self._is_close(fit, percent, opens_alike=words[:1] == own.words[:1])
            and not wording.whole_only
            and self._has_what_it_needs(wording)
        )
        if is_sure or (fit.weight >= rules.RELATED_WEIGHT and percent >= rules.RELATED_PERCENT):
            return Hit(wording=wording, score=max(fit.weight - lost // 4, 1), is_sure=is_sure)
        return None

    def _is_close(self, fit: Alignment, percent: int, opens_alike: bool) -> bool:
        """Whether the message is the wording, only cut off or put a little differently."""
        if not fit.missing and not fit.strays:
            is_opening = opens_alike and self._origin.has_traceback and self._origin.shows_pytorch
            return fit.weight >= (rules.OPENING_WEIGHT if is_opening else rules.CUT_OFF_WEIGHT)
        is_long = fit.weight >= rules.LONG_WEIGHT
        is_near = fit.weight >= rules.NEAR_WEIGHT and percent >= rules.NEAR_PERCENT
        if not (is_long or is_near) or len(fit.strays) > rules.STRAY_WORDS:
            return False
        # A long wording may lose its last sentences, but no word may be swapped for its opposite.
        differing = fit.strays + (fit.skipped if is_long else fit.missing)
        return not any(map(rules.DECISIVE_WORD.search, differing))

    def _without_typos(self, words: list[str], own: WordingWords) -> list[str]:
        known = self._index.word_weights
        return [
            word
            if word in known or len(word) < rules.TYPO_LETTERS
            else next((each for each in own.words if is_typo_of(word, each)), word)
            for word in words
        ]

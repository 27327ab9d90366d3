"""Scores the pages for a question."""

import math
from dataclasses import dataclass

from torchwhy.lookup.core import limits, rules
from torchwhy.lookup.core.questions.question_index import Phrase, QuestionIndex
from torchwhy.lookup.core.questions.word_vectors import WordVectors, length
from torchwhy.lookup.core.questions.words import directions, in_order, question_words, regular_stem
from torchwhy.lookup.core.runtime import ordered
from torchwhy.lookup.core.spelling import is_typo_of


@dataclass(kw_only=True)
class RankedPage:
    answer: int
    # From 0 to about 100.
    score: float
    # The section whose heading is nearest, or None if a phrase of the whole page is.
    section: int | None


class Ranker:
    def __init__(self, index: QuestionIndex) -> None:
        self.index = index
        self.vectors = WordVectors(index.scales, index.dimensions)
        self.numbers = {term: number for number, term in enumerate(index.terms)}
        self._terms: dict[str, list[str]] = {}

    def rank(self, question: str, points: dict[int, float] | None = None) -> list[RankedPage]:
        """The pages that share a term with the question or have `points` to add, best first."""
        return _Question(question, self).ranked_pages(points or {})

    def known_terms(self, word: str) -> list[int]:
        """The word's terms that some page uses. No slip of the keys is mended, which is slow."""
        return [self.numbers[term] for term in self._stems(word) if term in self.numbers]

    def terms_of(self, word: str) -> list[str]:
        if word not in self._terms:
            self._terms[word] = self._worked_out(word)
        return self._terms[word]

    def _stems(self, word: str) -> list[str]:
        if word in self.index.irregular:
            return self.index.irregular[word].split()
        return [regular_stem(word, self.index.endings, self.numbers)]

    def _worked_out(self, word: str) -> list[str]:
        stems = self._stems(word)
        is_known = word in self.index.irregular or stems[0] in self.numbers
        if is_known or len(word) < rules.QUESTION_TYPO_LETTERS:
            return stems
        meant = next((each for each in self.index.spellings if _is_slip(word, each)), None)
        return self.terms_of(meant) if meant else self._two_words(word) or [word]

    def _two_words(self, word: str) -> list[str]:
        """The terms of "padlayer", which are those of "pad layer"."""
        for cut in range(rules.COMPOUND_LETTERS, len(word) - rules.COMPOUND_LETTERS + 1):
            if self.known_terms(word[:cut]) and self.known_terms(word[cut:]):
                return self._stems(word[:cut]) + self._stems(word[cut:])
        return []


def _is_slip(written: str, word: str) -> bool:
    """Whether a letter was lost, added or moved. Another in its place often makes another word."""
    if written == word or not is_typo_of(written, word):
        return False
    return len(written) != len(word) or sorted(written) == sorted(word)


class _Question:
    def __init__(self, text: str, ranker: Ranker) -> None:
        self._index, numbers = ranker.index, ranker.numbers
        words = question_words(text)
        terms = {term for word in words for term in ranker.terms_of(word)}
        # The rarity of each term that some page uses.
        self._known = {numbers[t]: self._index.rarity[numbers[t]] for t in terms if t in numbers}
        # A word that no page uses is a sign that the question is about something else.
        unknown = [term for term in terms if term not in numbers and not term.isdigit()]
        self._rarity = sum(self._known.values()) + len(unknown) * self._index.unknown_rarity or 1
        self._in_order = [numbers.get(term, -1) for term in in_order(words, ranker.terms_of)]
        self._directions = [
            (numbers.get(source, -1), numbers.get(destination, -1))
            for source, destination in directions(words, ranker.terms_of)
        ]
        meaning = ranker.vectors.total(self._known)
        self._length, self._products = length(meaning), ranker.vectors.products(meaning)
        self._is_cpp = bool(rules.CPP.search(text.lower()))

    def ranked_pages(self, points: dict[int, float]) -> list[RankedPage]:
        by_text = dict.fromkeys(points, 0)
        by_text.update(self._index.text_scores(self._known))
        rough = {page: by_text[page] / self._rarity + points.get(page, 0) for page in by_text}
        best = ordered(rough, key=lambda page: (-rough[page], page))[: limits.SCORED_PAGES]
        phrases = {page: self._index.phrases(page) for page in best}
        orders = self._orders(phrases)
        ranked = [self._scored(page, by_text[page], phrases[page], orders[page]) for page in best]
        for each in ranked:
            each.score += points.get(each.answer, 0)
        return ordered(ranked, key=lambda page: (-page.score, page.answer))

    def _scored(self, page: int, by_text: int, phrases: list[Phrase], order: float) -> RankedPage:
        phrase_share, meaning_share = rules.PHRASE_PERCENT / 100, rules.MEANING_PERCENT / 100
        likeness = [self._likeness(phrase) for phrase in phrases] or [0.0]
        closest = sorted([self._closeness(phrase) for phrase in phrases])[-rules.CLOSEST_PHRASES :]
        # The vectors know nothing of the unknown words, so they speak only for the rest.
        known_share = sum(self._known.values()) / self._rarity
        score = (1 - phrase_share - meaning_share) * by_text / self._rarity
        score += phrase_share * max(likeness)
        score += meaning_share * known_share * sum(closest) / rules.CLOSEST_PHRASES
        score += rules.ORDER_BONUS * order
        score += rules.DIRECTION_BONUS * self._agreement(page)
        if page in self._index.how_to_pages:
            score += rules.HOW_TO_BONUS
        if page in self._index.cpp_pages and not self._is_cpp:
            score -= rules.CPP_PENALTY
        section = phrases[likeness.index(max(likeness))].section if phrases else None
        return RankedPage(answer=page, score=score, section=section)

    def _likeness(self, phrase: Phrase) -> float:
        """How much of the question the phrase has, and how little else, of 100."""
        known = self._known
        shared = sum([known[term] for term in phrase.terms if term in known])
        return 100 * shared / math.sqrt(self._rarity * phrase.rarity) if shared else 0

    def _closeness(self, phrase: Phrase) -> float:
        """The cosine of the phrase's meaning and the question's, of 100."""
        products, lengths = self._products, self._length * phrase.length
        return 100 * sum([products[term] for term in phrase.terms]) / lengths if lengths else 0

    def _orders(self, phrases: dict[int, list[Phrase]]) -> dict[int, float]:
        """For each page, about 1 if its phrases alone have the question's neighbouring words."""
        orders = dict.fromkeys(phrases, 0.0)
        neighbours = sorted(set(zip(self._in_order, self._in_order[1:])))
        asked = set(self._in_order)
        sharing = {
            page: [phrase for phrase in own if len(asked.intersection(phrase.terms)) > 1]
            for page, own in phrases.items()
        }
        for first, second in neighbours:
            uses = {page: _uses(first, second, own) for page, own in sharing.items()}
            users = [page for page, count in uses.items() if count]
            for page in users:
                share = uses[page] / (uses[page] + 1)
                orders[page] += share / math.sqrt(math.sqrt(len(users)) * len(neighbours))
        return orders

    def _agreement(self, page: int) -> float:
        """Near 1 if the page's "A to B" run as the question's do, and near -1 if against them."""
        own = self._index.directions(page) if self._directions else []
        along = sum([own.count((a, b)) for a, b in self._directions])
        against = sum([own.count((b, a)) for a, b in self._directions])
        return (along - against) / (along + against + 2)


def _uses(first: int, second: int, phrases: list[Phrase]) -> int:
    """How many of the phrases have `second` right after `first`."""
    both = [p.terms for p in phrases if first in p.terms and second in p.terms]
    return sum([1 for terms in both if terms.index(first) + 1 == terms.index(second)])

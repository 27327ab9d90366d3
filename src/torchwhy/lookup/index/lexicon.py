"""Stems the site's words with Snowball, and writes tables from which a search gets the same stems.

So neither the browser nor the installed command needs a stemmer.
"""

import re
from collections import Counter
from collections.abc import Iterable

from torchwhy.lookup.core.questions.words import question_words, regular_stem
from torchwhy.lookup.index.vocabulary import COMPOUNDS, STOP_WORDS, SYNONYMS, UNSTEMMED

_CAMEL_CASE = re.compile(
    r"\b(?:[A-Z]{3,}(?=[A-Z][a-z])|[A-Z][a-z]{2,})(?:[A-Z][a-z]{2,})+(?![a-zA-Z])"
)
_PART = re.compile(r"[A-Z]+(?=[A-Z][a-z])|[A-Z][a-z]+")
_USUAL_ENDINGS = ("s", "es", "e", "ed", "ing", "ly", "er", "ers", "ion", "ation", "ations", "y")
_LEAST_USES_OF_AN_ENDING = 4


class Lexicon:
    def __init__(self, texts: Iterable[str]) -> None:
        from snowballstemmer.english_stemmer import EnglishStemmer

        self._stem = EnglishStemmer().stemWord
        # "DataLoader", "dataloader" and "data loader" are the same question.
        names = sorted({name for text in texts for name in _CAMEL_CASE.findall(text)})
        self._compounds = {name.lower(): " ".join(_PART.findall(name)) for name in names}
        self._compounds |= COMPOUNDS
        self._known: dict[str, list[str]] = {}

    def terms(self, word: str) -> list[str]:
        if word not in self._known:
            self._known[word] = self._worked_out(word)
        return self._known[word]

    def _worked_out(self, word: str) -> list[str]:
        if word in STOP_WORDS or not word.isalnum() or (word.isdigit() and len(word) > 4):
            return []
        if compound := self._compounds.get(word) or self._compounds.get(word.removesuffix("s")):
            # One piece at a time, or "Soft Max" would be joined into the same compound again.
            parts = [part for piece in compound.split() for part in question_words(piece)]
            return [term for part in parts for term in self.terms(part)]
        return [word if word in UNSTEMMED else self._stem(SYNONYMS.get(word, word))]

    def tables(self, stems: set[str]) -> tuple[list[str], dict[str, str]]:
        """The endings that Snowball took off, and each word that taking one off would get wrong."""
        plurals = (f"{word}s" for word in self._compounds)
        for word in (*STOP_WORDS, *SYNONYMS, *self._compounds, *plurals, "->"):
            self.terms(word)
        taken = Counter(
            word[len(terms[0]) :]
            for word, terms in self._known.items()
            if len(terms) == 1 and word.startswith(terms[0]) and word not in SYNONYMS
        )
        common = (ending for ending, uses in taken.items() if uses >= _LEAST_USES_OF_AN_ENDING)
        endings = sorted({"", *_USUAL_ENDINGS, *common}, key=lambda ending: (len(ending), ending))
        irregular = {
            word: " ".join(terms)
            for word, terms in sorted(self._known.items())
            if [regular_stem(word, endings, stems)] != terms and not word.isdigit()
        }
        return endings, irregular

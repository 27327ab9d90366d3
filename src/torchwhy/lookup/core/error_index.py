"""The index of errors, which also lists the answers. `index/errors.py` writes these records."""

from dataclasses import dataclass
from typing import Any

from torchwhy.lookup.core.matching.conditions import Condition


@dataclass(kw_only=True)
class IndexedSection:
    # It is empty for what lies above the first heading.
    anchor: str = ""
    has_fix: bool = True


@dataclass(kw_only=True)
class IndexedAnswer:
    title: str
    description: str
    # From the site's root: answers/TOPIC/SLUG/.
    url: str
    sections: list[IndexedSection]

    @property
    def slug(self) -> str:
        return _slug_in(self.url)

    @property
    def file(self) -> str:
        """Its Markdown file, as TOPIC/SLUG.md."""
        return self.url[len("answers/") : -1] + ".md"


@dataclass(kw_only=True)
class IndexedCause:
    """A section that may explain a wording. docs/manual/page-format.md describes the fields."""

    section: int
    when: Condition = ()
    frames: tuple[str, ...] = ()
    only: bool = False


@dataclass(kw_only=True)
class IndexedWording:
    """One way that PyTorch words an error. docs/manual/page-format.md describes the fields."""

    answer: int
    text: str
    causes: list[IndexedCause]
    diagnosis: str = ""
    alongside: tuple[str, ...] = ()
    when: Condition = ()
    unless: Condition = ()
    # Programs without PyTorch give it too; and Python itself does.
    is_generic: bool = False
    is_pythons: bool = False
    # Its values decide, or half a word does, as in "CUDA{dtype}Type". Aligning words sees neither.
    whole_only: bool = False
    # Its page shows this error without listing it, so the page is related at most.
    is_in_passing: bool = False
    # Its page's title quotes another message, or asks a question.
    is_beside_title: bool = False


@dataclass(kw_only=True)
class IndexedNameRule:
    """An entry of a page's `names`. docs/manual/page-format.md describes the fields."""

    answer: int
    when: Condition
    causes: list[int]
    unless: Condition = ()
    frames: tuple[str, ...] = ()
    suggest: bool = True


@dataclass(kw_only=True)
class ErrorIndex:
    """A lookup needs few of the records, so each stays plain data until it is asked for."""

    answers: list[Any]
    wordings: list[Any]
    name_rules: list[Any]
    # For each wording: a piece that a message must hold, and the sum of its words' weights.
    keys: list[str]
    weights: list[int]
    # A word weighs more, the fewer answers use it.
    word_weights: dict[str, int]
    # The wordings that use each of the heavier words.
    users: dict[str, list[int]]

    def answer(self, number: int) -> IndexedAnswer:
        fields = self.answers[number]
        sections = [IndexedSection(**section) for section in fields["sections"]]
        return IndexedAnswer(**(fields | {"sections": sections}))

    def number_of(self, slug: str) -> int:
        return [_slug_in(fields["url"]) for fields in self.answers].index(slug)

    def wording(self, number: int) -> IndexedWording:
        fields = self.wordings[number]
        causes = [IndexedCause(**cause) for cause in fields["causes"]]
        return IndexedWording(**(fields | {"causes": causes}))

    def rules_for_names(self) -> list[IndexedNameRule]:
        return [IndexedNameRule(**rule) for rule in self.name_rules]


def _slug_in(url: str) -> str:
    return url.split("/")[-2]

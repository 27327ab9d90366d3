"""An answer's wordings as the site lists them: each once, with all the causes that it may have."""

from collections.abc import Sequence
from dataclasses import dataclass

from torchwhy.lookup.core.matching.slots import literals_of
from torchwhy.pages.answers import Answer
from torchwhy.pages.sections import Section
from torchwhy.pages.wordings import Wording
from torchwhy.results.stored import StoredResults
from torchwhy.site.release_history import ReleaseHistory
from torchwhy.site.wording_status import wording_status


@dataclass(frozen=True)
class Message:
    text: str
    # Where it was reproduced or reported.
    status: str


@dataclass(frozen=True)
class MessageGroup:
    """The messages of one answer that have the same causes."""

    messages: list[Message]
    # The most general first.
    causes: list[Section]
    # Of its entry under "Messages that lead here".
    id: str

    @property
    def anchor(self) -> str:
        """Return where its messages lead: to their one cause, or else to the choice of causes."""
        return self.id if len(self.causes) > 1 else "".join(each.anchor for each in self.causes)


def messages(answer: Answer, stored: StoredResults, history: ReleaseHistory) -> list[MessageGroup]:
    # A page repeats a wording to give it other causes for other values or frames.
    alike: dict[tuple[str, ...], list[Wording]] = {}
    for wording in answer.errors:
        alike.setdefault(tuple(literals_of(wording.plain_text)), []).append(wording)
    groups: dict[frozenset[str], MessageGroup] = {}
    for wordings in alike.values():
        statuses = [wording_status(each, answer, stored, history) for each in wordings]
        status = next((each for each in statuses if each.startswith("Reproduced")), statuses[0])
        causes = _causes(answer, wordings)
        new = MessageGroup([], causes, f"messages-{len(groups) + 1}")
        group = groups.setdefault(frozenset(each.anchor for each in causes), new)
        group.messages.append(Message(wordings[0].text, status))
    return list(groups.values())


def _causes(answer: Answer, wordings: Sequence[Wording]) -> list[Section]:
    """Return their causes. The first general one leads, and the rare ones come last."""
    causes = [cause for wording in wordings for cause in answer.causes(wording)]
    general = [cause for cause in causes if not (cause.when or cause.frames)]
    causes = [*general[:1], *sorted(causes, key=lambda cause: cause.only)]
    sections = {section.anchor: section for section in answer.sections}
    anchors = dict.fromkeys(cause.section for cause in causes)
    return [sections[anchor] for anchor in anchors if anchor in sections]

"""The wordings that a message holds -> its diagnosis and its cause."""

from dataclasses import dataclass

from torchwhy.lookup.core import limits
from torchwhy.lookup.core.error_index import IndexedCause, IndexedWording
from torchwhy.lookup.core.lead import Lead
from torchwhy.lookup.core.matching.conditions import holds, is_in_view
from torchwhy.lookup.core.matching.matcher import Hit
from torchwhy.lookup.core.matching.slots import SLOT, filled
from torchwhy.lookup.core.runtime import distinct


@dataclass(kw_only=True)
class _Causes:
    # The section that the values or the frames point to, if any.
    chosen: int | None
    # All that are not ruled out, the chosen one first.
    possible: list[int]


def lead_from_wordings(hits: list[Hit], context: str) -> Lead:
    """The page of the first hit. Any of its wordings may give the diagnosis or the cause."""
    answer = hits[0].wording.answer
    own = [hit for hit in hits if hit.is_sure and hit.wording.answer == answer]
    diagnoses = [filled(h.wording.diagnosis, h.values) for h in own if h.values is not None]
    options = [_causes(hit, context) for hit in own]
    causes = next((each for each in options if each.chosen is not None), options[0])
    is_settled = causes.chosen is not None or len(causes.possible) == 1
    return Lead(
        answer=answer,
        section=causes.possible[0] if is_settled else None,
        causes=tuple(causes.possible),
        has_evidence=causes.chosen is not None,
        heading=_heading(own[0].wording) if all(h.wording.is_beside_title for h in own) else "",
        diagnosis=next(filter(None, diagnoses), ""),
    )


def _heading(wording: IndexedWording) -> str:
    """A question that quotes the wording, with none of the reader's values."""
    text = SLOT.sub("...", wording.text).rstrip(" :,")
    if len(text) > limits.HEADING:
        text = text[: limits.HEADING].rpartition(" ")[0].rstrip(" .:,") + " ..."
    return 'What does "' + text + '" mean?'


def _causes(hit: Hit, context: str) -> _Causes:
    """Of several causes whose conditions hold, the first with most conditions is chosen."""
    values = hit.values or {}
    best: list[IndexedCause] = []
    most, possible = 1, []
    for cause in hit.wording.causes:
        fits_values = not cause.when or holds(cause.when, values)
        is_met = fits_values and is_in_view(cause.frames, context)
        count = max(map(len, cause.when), default=0) + (1 if cause.frames else 0)
        if is_met and count >= most:
            best, most = (best if count == most else []) + [cause], count
        # Values that could not be read rule nothing out.
        is_unread = any(slot not in values for alternative in cause.when for slot in alternative)
        if is_met or is_unread or not cause.only:
            possible.append(cause.section)
    first = distinct([cause.section for cause in best])
    # `only` marks what the values allow. If they allow two causes, they point to neither.
    is_tie = len(first) > 1 and all(cause.only and not cause.frames for cause in best)
    chosen = first[0] if first and not is_tie else None
    return _Causes(chosen=chosen, possible=distinct((first if is_tie else first[:1]) + possible))

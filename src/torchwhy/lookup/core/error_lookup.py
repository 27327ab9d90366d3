"""A failure -> its answer, by a wording, by what the releases say of a missing name, or by both."""

from dataclasses import dataclass, replace

from torchwhy.lookup.core import rules
from torchwhy.lookup.core.indexes import Indexes
from torchwhy.lookup.core.lead import Lead
from torchwhy.lookup.core.matching.causes import lead_from_wordings
from torchwhy.lookup.core.matching.matcher import Hit, find_hits
from torchwhy.lookup.core.matching.origin import Origin
from torchwhy.lookup.core.reading.failure import Failure
from torchwhy.lookup.core.reading.log import Entry, Log
from torchwhy.lookup.core.reading.post import Post


@dataclass(kw_only=True)
class ErrorLeads:
    # The entry that has the answer, or else the failure's first.
    entry: Entry
    answer: Lead | None
    related: list[Lead]


def look_up_failure(failure: Failure, log: Log, indexes: Indexes) -> ErrorLeads:
    related: list[Lead] = []
    entries = failure.errors + list(failure.launchers)
    contexts = {entry: Origin(entry, False).context for entry in entries}
    # A worker's own traceback may show no PyTorch, though the error that followed from it does.
    is_wrapped = any(rules.WRAPPER.search(entry.message) for entry in failure.errors) or any(
        entry.kind == "exception" and rules.PYTORCH.search(contexts[entry]) for entry in entries[1:]
    )
    for entry in entries:
        origin = Origin(entry, log.names_pytorch)
        # A wrapper's frames are the rest of the way to the error, and a wrapper is PyTorch's.
        origin.context += "".join(["\n" + contexts[e] for e in failure.errors if e is not entry])
        origin.shows_pytorch = origin.shows_pytorch or is_wrapped
        hits = find_hits(indexes.errors, entry, origin)
        if entry not in failure.launchers and (lead := _lead(hits, entry, origin, indexes)):
            answer = replace(lead, exact=True, error=entry.error)
            others = [Lead(answer=hit.wording.answer) for hit in hits[1:] if hit.is_sure]
            return ErrorLeads(entry=entry, answer=answer, related=others)
        # The end of a log that went well is not even related to anything.
        if not (entry.kind == "text" and log.has_progress):
            related += [Lead(answer=hit.wording.answer) for hit in hits]
    return ErrorLeads(entry=failure.errors[0], answer=None, related=related)


def look_up_title(post: Post, log: Log, indexes: Indexes) -> ErrorLeads:
    """The leads of a message that a post has as its title."""
    return look_up_failure(Failure(errors=[Entry("text", "", post.question)]), log, indexes)


def _lead(hits: list[Hit], entry: Entry, origin: Origin, indexes: Indexes) -> Lead | None:
    lead = None
    if hits and hits[0].is_sure:
        lead = lead_from_wordings(hits, origin.context)
        # Another error may only quote a missing name: "Failed to import x: No module named ...".
        if not rules.PYTHON_MESSAGE.search(hits[0].wording.text.lower()):
            return lead
    elif origin.rival or origin.is_unrelated:
        return None
    # Most errors end above, and need not wait for these to be imported.
    from torchwhy.lookup.core.names.missing_name import name_in_message
    from torchwhy.lookup.core.names.name_report import report_on
    from torchwhy.lookup.core.names.name_rules import lead_from_rules, with_report

    report = report_on(name_in_message(entry.message), indexes.names)
    if not report:
        return lead
    name_rules = indexes.errors.rules_for_names()
    if lead:
        return with_report(lead, name_rules, report, origin.context)
    return lead_from_rules(name_rules, report, origin.context)

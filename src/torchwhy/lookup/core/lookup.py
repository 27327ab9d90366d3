"""A log -> its explanation. This is where the lookup starts, in the terminal and the browser."""

from dataclasses import replace

from torchwhy.lookup.core import limits, rules
from torchwhy.lookup.core.error_lookup import ErrorLeads, look_up_failure, look_up_title
from torchwhy.lookup.core.explanation import Explanation, Mention
from torchwhy.lookup.core.indexes import Indexes
from torchwhy.lookup.core.lead import Lead, distinct_leads
from torchwhy.lookup.core.matching.matcher import find_hits
from torchwhy.lookup.core.matching.origin import Origin
from torchwhy.lookup.core.reading.failure import Failure, fatal_failures, what_is_asked
from torchwhy.lookup.core.reading.log import Entry, Log
from torchwhy.lookup.core.reading.post import Post, read_post
from torchwhy.lookup.core.runtime import distinct


def look_up(log: Log, indexes: Indexes) -> Explanation:
    failures = fatal_failures(log) or [what_is_asked(log)]
    found = [look_up_failure(failure, log, indexes) for failure in failures]
    post = read_post(log)
    if not any(each.answer for each in found):
        found += _other_messages(post, log, indexes)
    leading = _leading_entry(found, post, log)
    answers, related = _leads(found, leading, post, log, indexes)
    answered = {lead.answer for lead in answers}
    related = distinct_leads([lead for lead in related if lead.answer not in answered])
    related = related[: limits.RELATED - 1 if answers else limits.RELATED]
    mentions = _unanswered_tests(found, leading)
    return Explanation(
        confident=bool(answers),
        matches=tuple(indexes.match(lead) for lead in answers + related),
        error=leading.error,
        owner="" if leading.kind == "text" else Origin(leading, log.names_pytorch).owner,
        mentions=tuple(mentions + _earlier_entries(log, failures, answered, indexes)),
    )


def _other_messages(post: Post | None, log: Log, indexes: Indexes) -> list[ErrorLeads]:
    """Where no failure has an answer: the message in a post's title, or else the warnings."""
    if post and (in_title := look_up_title(post, log, indexes)).answer:
        return [in_title]
    if log.errors or log.unfinished or not _asks_of_warnings(post):
        return []
    return [look_up_failure(Failure(errors=[each]), log, indexes) for each in log.warnings]


def _asks_of_warnings(post: Post | None) -> bool:
    """A warning that a post does not speak of is only a part of what its program printed."""
    return not post or bool(rules.SPEAKS_OF_WARNING.search(post.prose))


def _leads(
    found: list[ErrorLeads], leading: Entry, post: Post | None, log: Log, indexes: Indexes
) -> tuple[list[Lead], list[Lead]]:
    """The answers and the related pages: those of the messages, or else those of the search."""
    answers = distinct_leads([each.answer for each in found if each.answer])
    related = [lead for each in found for lead in each.related]
    answers = [_with_cause_from_warnings(lead, log, indexes) for lead in answers]
    if answers and not post:
        return answers, related
    # Most pastes end above, and need not wait for the search to be imported.
    from torchwhy.lookup.core import question_lookup

    if answers and post:
        beside = question_lookup.leads_beside_error(post, leading, answers[0], log, indexes)
        return ([], beside) if beside else (answers, related)
    is_message = leading.kind != "text"
    if post:
        asked = question_lookup.look_up_post(post, is_message, related, indexes)
    elif question_lookup.is_question(log):
        asked = question_lookup.look_up_question(log.text.message, is_message, related, indexes)
    else:
        return [], related
    return [asked.answer] if asked.answer else [], asked.related


def _with_cause_from_warnings(lead: Lead, log: Log, indexes: Indexes) -> Lead:
    """The lead, with the cause that an earlier warning of the same page points to."""
    for entry in [] if lead.has_evidence or not log.errors else log.warnings:
        warned = look_up_failure(Failure(errors=[entry]), log, indexes).answer
        is_evidence = warned and warned.answer == lead.answer and warned.has_evidence
        if warned and is_evidence and warned.section in lead.causes:
            return replace(lead, section=warned.section, has_evidence=True)
    return lead


def _leading_entry(found: list[ErrorLeads], post: Post | None, log: Log) -> Entry:
    """The first entry with an answer, or else the first failure, or else the first warning."""
    for each in found:
        if each.answer:
            return each.entry
    is_warning = found[0].entry.kind == "text" and log.warnings and _asks_of_warnings(post)
    return log.warnings[0] if is_warning else found[0].entry


def _unanswered_tests(found: list[ErrorLeads], leading: Entry) -> list[Mention]:
    return [
        Mention(kind="failure", error=each.entry.headline, match=None)
        for each in found
        if each.entry.test and not each.answer and each.entry is not leading
    ]


def _earlier_entries(
    log: Log, failures: list[Failure], answered: set[int], indexes: Indexes
) -> list[Mention]:
    """The exceptions and warnings that did not end the program, and have a page of their own."""
    used = [entry for failure in failures for entry in failure.errors + list(failure.launchers)]
    earlier = [entry for entry in log.errors if entry.kind == "exception" and entry not in used]
    latest = {entry.headline: entry for entry in earlier}
    headlines = distinct([entry.headline for entry in earlier])[-limits.MENTIONS_TRIED :]
    mentions, seen = [], set(answered)
    for entry in [latest[headline] for headline in headlines] + log.warnings:
        hits = find_hits(indexes.errors, entry, Origin(entry, log.names_pytorch))
        if hits and hits[0].is_sure and hits[0].wording.answer not in seen:
            seen.add(hits[0].wording.answer)
            match = indexes.match(Lead(answer=hits[0].wording.answer, error=entry.headline))
            mentions.append(Mention(kind=entry.kind, error=entry.headline, match=match))
    return mentions[: limits.MENTIONS]

"""A question, a post, or a name typed alone -> its answer and related pages."""

from dataclasses import dataclass, replace

from torchwhy.lookup.core import rules
from torchwhy.lookup.core.error_lookup import look_up_failure, look_up_title
from torchwhy.lookup.core.indexes import Indexes
from torchwhy.lookup.core.lead import Lead, distinct_leads
from torchwhy.lookup.core.names.missing_name import typed_name
from torchwhy.lookup.core.names.name_report import NameReport, report_on
from torchwhy.lookup.core.names.name_rules import lead_from_rules
from torchwhy.lookup.core.questions.post_ranker import rank_post
from torchwhy.lookup.core.questions.ranker import RankedPage
from torchwhy.lookup.core.questions.words import question_words
from torchwhy.lookup.core.reading.failure import Failure
from torchwhy.lookup.core.reading.log import Entry, Log
from torchwhy.lookup.core.reading.post import Post
from torchwhy.lookup.core.runtime import split_at_spaces

_WITH_PYTORCH = "import torch"


@dataclass(kw_only=True)
class QuestionLeads:
    answer: Lead | None
    related: list[Lead]


def is_question(log: Log) -> bool:
    if log.has_progress or log.warnings or log.text.last_frame:
        return False
    if any(error.kind == "exception" for error in log.errors):
        return False
    return 0 < len(split_at_spaces(log.text.message)) <= rules.QUESTION_WORDS


def look_up_question(
    question: str, is_message: bool, related: list[Lead], indexes: Indexes
) -> QuestionLeads:
    """`is_message` says that the text is a tool's error. `related` is what wordings found."""
    leads = _search(question, is_message, indexes)
    # A question may share a few words with a message, and the search has read all of it.
    both = related + leads.related if is_message else leads.related + related
    leads.related = distinct_leads(both)
    report = report_on(typed_name(question, indexes.names), indexes.names)
    return _with_typed_name(leads, report, indexes) if report else leads


def look_up_post(
    post: Post, is_message: bool, related: list[Lead], indexes: Indexes
) -> QuestionLeads:
    """`is_message` says that the post holds an error which no wording fits."""
    pages = _pages_for(post, indexes)
    if not pages or pages[0].score < rules.POST_RELATED_SCORE:
        return QuestionLeads(answer=None, related=related)
    is_clear = _is_clear(pages, rules.POST_ANSWER_SCORE, rules.POST_ANSWER_LEAD)
    answer = _answer(pages[0], indexes) if is_clear and not is_message else None
    return QuestionLeads(answer=answer, related=distinct_leads(_related(pages) + related))


def leads_beside_error(
    post: Post, error: Entry, answer: Lead, log: Log, indexes: Indexes
) -> list[Lead]:
    """Related pages if the post may ask about something else than its error, and else none."""
    # A crash has no message to show whose it is, so there the post's words must agree.
    if error.kind != "crash" and _asks_of_its_error(post, answer, log, indexes):
        return []
    pages = _pages_for(post, indexes)
    if not pages or pages[0].answer == answer.answer or pages[0].score < rules.OTHER_QUESTION_SCORE:
        return []
    others = [lead for lead in _related(pages) if lead.answer != answer.answer]
    # What the message proves still holds.
    own = Lead(answer=answer.answer, heading=answer.heading, diagnosis=answer.diagnosis)
    others.insert(1 if pages[0].score >= rules.POST_ANSWER_SCORE else 0, own)
    return others


def _asks_of_its_error(post: Post, answer: Lead, log: Log, indexes: Indexes) -> bool:
    if rules.SPEAKS_OF_FAILURE.search(post.question) or rules.NARRATIVE.search(post.question):
        return True
    in_title = look_up_title(post, log, indexes)
    return any(
        each and each.answer == answer.answer for each in [in_title.answer] + in_title.related
    )


def _pages_for(post: Post, indexes: Indexes) -> list[RankedPage]:
    ranker = None if _is_about_a_rival(post.text) else indexes.ranker()
    return rank_post(post, ranker) if ranker else []


def _search(question: str, is_message: bool, indexes: Indexes) -> QuestionLeads:
    ranker = None if _is_about_a_rival(question) else indexes.ranker()
    pages = ranker.rank(question) if ranker else []
    if not pages or pages[0].score < rules.RELATED_SCORE:
        return QuestionLeads(answer=None, related=[])
    least_lead = rules.ANSWER_LEAD // 2 if pages[0].score >= rules.HIGH_SCORE else rules.ANSWER_LEAD
    is_clear = _is_clear(pages, rules.ANSWER_SCORE, least_lead)
    # A message that no wording fits is not answered by a page that shares its words.
    if is_message:
        return QuestionLeads(answer=None, related=_related(pages) if is_clear else [])
    is_answer = is_clear and not _may_be_another_librarys(question)
    answer = _answer(pages[0], indexes) if is_answer else None
    return QuestionLeads(answer=answer, related=_related(pages))


def _is_clear(pages: list[RankedPage], least_score: int, least_lead: int) -> bool:
    best, second = pages[0].score, pages[1].score if len(pages) > 1 else 0
    return best >= least_score and best - second >= least_lead


def _related(pages: list[RankedPage]) -> list[Lead]:
    least = pages[0].score * rules.RELATED_TO_BEST_PERCENT / 100
    return [Lead(answer=page.answer) for page in pages if page.score >= least]


def _is_about_a_rival(text: str) -> bool:
    lowered = text.lower()
    return "torch" not in lowered and bool(rules.RIVAL.search(lowered))


def _may_be_another_librarys(question: str) -> bool:
    lowered = question.lower()
    if rules.PYTORCH.search(lowered):
        return False
    names_one = any(map(rules.UNRELATED_LIBRARY.search, question_words(question)))
    return bool(names_one or rules.PYTHON_MESSAGE.search(lowered) or rules.ADVICE.search(question))


def _answer(page: RankedPage, indexes: Indexes) -> Lead:
    """A lead to the section that was asked about, or to the lines that open the page."""
    sections = indexes.errors.answer(page.answer).sections
    with_fix = [number for number, section in enumerate(sections) if section.has_fix]
    if page.section in with_fix:
        return Lead(answer=page.answer, exact=True, section=page.section)
    if 0 in with_fix or len(with_fix) == 1:
        return Lead(answer=page.answer, exact=True, section=with_fix[0])
    return Lead(answer=page.answer, exact=True, causes=tuple(with_fix))


def _with_typed_name(leads: QuestionLeads, report: NameReport, indexes: Indexes) -> QuestionLeads:
    """The leads, of which the first now says which releases have the name."""
    answer, related = leads.answer, leads.related
    if answer and report.found == "always":
        return leads
    # Whoever types `torch.compile` wants its page, so the search's answer stays unless the name is
    # gone. A name that no release has may be one that is still being typed.
    is_gone = not report.is_current and report.found != "never"
    if is_gone and (not answer or report.found == "removed"):
        answer = _answer_to_its_error(report, indexes) or answer
    if answer:
        return QuestionLeads(answer=replace(answer, diagnosis=report.diagnosis), related=related)
    if ruled := lead_from_rules(indexes.errors.rules_for_names(), report, _WITH_PYTORCH):
        related = distinct_leads(related + [Lead(answer=ruled.answer)])
        related[0] = replace(related[0], diagnosis=report.diagnosis)
    return QuestionLeads(answer=None, related=related)


def _answer_to_its_error(report: NameReport, indexes: Indexes) -> Lead | None:
    entry = Entry("text", "", report.message)
    entry.trace = [_WITH_PYTORCH]
    return look_up_failure(Failure(errors=[entry]), Log(), indexes).answer

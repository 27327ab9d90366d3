"""An explanation as text for a terminal or a notebook."""

import textwrap
from collections.abc import Iterable, Iterator

from torchwhy.lookup.core.explanation import Explanation, Match, Mention
from torchwhy.lookup.core.matching.origin import PYTORCH
from torchwhy.terminal import EDIT_KEY, WIDTH, printable, wrapped

_MENTIONS = {
    "exception": "Earlier in the log, and not what ended the program",
    "warning": "A warning in the log",
    "failure": "Another failure, which has no answer here",
}


def describe(explanation: Explanation) -> str:
    """Return all that the reader is told, with the facts about their program under the heading."""
    answers = [match for match in explanation.matches if match.exact]
    related = [match for match in explanation.matches if not match.exact]
    if answers:
        paragraphs = [each for match in answers for each in _answer(match, len(answers) > 1)]
        if related:
            paragraphs.append(f"Related:\n{_listed(related)}")
    elif related:
        paragraphs = _only_related(explanation)
    else:
        paragraphs = _no_answer(explanation)
    if explanation.facts:
        paragraphs.insert(1, _facts(explanation))
    paragraphs += map(_mention, explanation.mentions)
    return printable("\n\n".join(paragraphs))


def _facts(explanation: Explanation) -> str:
    heading, facts = "In your program", explanation.facts
    if explanation.place:
        heading, facts = f"{heading} ({explanation.place})", facts[1:]  # the first gives the place
    lines = [wrapped(fact, "  ", "    ") for fact in facts]
    return "\n".join([f"{heading}:", *lines]) if lines else f"{heading}."


def _answer(match: Match, is_one_of_several: bool) -> Iterator[str]:
    yield f"torchwhy: {match.heading}"
    if is_one_of_several and match.error:
        yield f"For {match.error}"
    yield from (wrapped(text) for text in (match.diagnosis, match.description) if text)
    chosen = [cause.title for cause in match.causes if cause.anchor == match.anchor]
    others = [cause.title for cause in match.causes if cause.anchor != match.anchor]
    if chosen:
        label = "The likeliest cause" if match.has_evidence else "One possible cause"
        yield wrapped(f"{label}: {chosen[0]}")
    if match.fix:
        yield f"{fix_label(match)}:\n\n{textwrap.indent(match.fix, '    ')}"
    if match.fix_warning:
        yield wrapped(match.fix_warning)
    if others:
        is_known = chosen or match.fix
        label = "Other causes" if is_known else "The answer has a fix for each of these cases"
        yield f"{label}:\n" + "\n".join(f"  - {title}" for title in others)
    yield f"The whole answer: {address(match)}"


def fix_label(match: Match) -> str:
    if match.mended_program:
        unrun = "" if match.fix_is_run else " that we have not run"
        return f"The fix, in a small example{unrun} {EDIT_KEY}"
    if not match.fix_is_run:
        return "The fix (we have not run it)"
    is_question = not (match.causes or match.error)  # which has nothing to fix
    return "In a small example" if is_question else "The fix, in a small example"


def _only_related(explanation: Explanation) -> list[str]:
    unsure, these = "torchwhy has no answer that is sure to fit.", "These pages are related:"
    diagnoses = [wrapped(match.diagnosis) for match in explanation.matches if match.diagnosis]
    opening = (
        [unsure, *diagnoses, these] if diagnoses or explanation.facts else [f"{unsure} {these}"]
    )
    ending = [_whose(explanation)] if explanation.owner else []
    return [*opening, _listed(explanation.matches), *ending]


def _no_answer(explanation: Explanation) -> list[str]:
    error, owner = explanation.error, explanation.owner
    if not error:
        return [
            "torchwhy has no answer: it found no error here, and no question that it knows.",
            "If the program failed, give the end of its output, with standard error (2>&1).\n"
            "If this is a question, try other words, or the name of the function.",
        ]
    opening = f"torchwhy has no answer for this:\n\n    {error}"
    if explanation.place and not owner:
        return [opening]
    if owner == PYTORCH:
        advice = (
            "Search PyTorch's forum and issues for the message, and ask us for the missing answer."
        )
    elif owner:
        advice = f"Search the documentation and issues of {owner} for the message."
    else:
        advice = "Start at the last line of your own code that the traceback names."
    whose = _whose(explanation) or "Nothing in it shows that it comes from PyTorch."
    return [opening, wrapped(f"{whose} {advice}")]


def _whose(explanation: Explanation) -> str:
    return f"It seems to come from {explanation.owner}." if explanation.owner else ""


def _mention(mention: Mention) -> str:
    text = f"{_MENTIONS[mention.kind]}:\n  {textwrap.shorten(mention.error, WIDTH - 2)}"
    return f"{text}\n{_listed([mention.match])}" if mention.match else text


def address(match: Match, *, with_section: bool = False) -> str:
    """Return the answer's address on the site or, if that is unknown, the command that shows it."""
    if "://" not in match.url:
        section = f"#{match.anchor}" if with_section and match.anchor else ""
        return f"torchwhy show {match.slug}{section}"
    return f"{match.url}#{match.anchor}" if match.anchor else match.url


def _listed(matches: Iterable[Match]) -> str:
    return "\n".join(f"  {match.heading}\n    {address(match)}" for match in matches)

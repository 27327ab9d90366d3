"""`explain`: what the command, the notebook extension and the Python API all call."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from torchwhy.lookup.bundle import bundle, indexes
from torchwhy.lookup.core.explanation import Explanation, Match
from torchwhy.lookup.core.lead import Lead
from torchwhy.lookup.core.lookup import look_up
from torchwhy.lookup.core.matching.origin import Origin
from torchwhy.lookup.core.reading.log import Log
from torchwhy.lookup.core.reading.log_reader import read_log
from torchwhy.lookup.decoding import decoded

if TYPE_CHECKING:
    from torchwhy.live.facts.report import Report

MAX_INPUT = 50_000_000


def explain(text: str | bytes | BaseException) -> Explanation:
    if isinstance(text, BaseException):
        from torchwhy.live.facts.report import error_report

        return explain_observed(error_report(text))
    if not isinstance(text, str | bytes):
        raise TypeError(f"explain takes text, bytes or an exception, not {type(text).__name__}")
    if len(text) > MAX_INPUT:
        limit = f"{MAX_INPUT // 10**6} MB"
        raise ValueError(f"the input is over the limit of {limit}; pass only the end of the log")
    if isinstance(text, bytes):
        text = "".join(decoded(iter([text])))
    return explain_log(read_log(text))


def explain_log(log: Log) -> Explanation:
    return _for_release(look_up(log, indexes()), log.release)


def _for_release(found: Explanation, release: str) -> Explanation:
    """The explanation, with a warning beside each fix that did not work on the reader's release."""
    if not (release and any(match.fix for match in found.matches)):
        return found
    broken = bundle().load("broken_fixes")
    matches = [
        replace(each, fix_warning=broken.get(f"{each.slug}#{each.anchor}", {}).get(release, ""))
        if each.fix
        else each
        for each in found.matches
    ]
    return replace(found, matches=tuple(matches))


def explain_observed(seen: "Report") -> Explanation:
    """The explanation of a live exception, with its facts, which may also choose the cause."""
    log = read_log(seen.text[:MAX_INPUT])
    for entry in (*log.errors, *log.warnings) if seen.imports_torch else ():
        if not Origin(entry, log_names_pytorch=False).rival:
            entry.trace.insert(0, "import torch")
    found = look_up(log, indexes())
    if found.confident:
        first, *others = found.matches
        found = replace(found, matches=(_narrowed(first, seen), *others))
    line = [f"Your own line is {seen.place}."] if seen.place else []
    found = _for_release(found, seen.release)
    return replace(found, facts=(*line, *seen.facts), place=seen.place)


def _narrowed(match: Match, seen: "Report") -> Match:
    """The match with the cause that the facts settle, and without those that they rule out."""
    match = _with_cause(match, seen.sections)
    causes = tuple(c for c in match.causes if f"{match.slug}#{c.anchor}" not in seen.ruled_out)
    if f"{match.slug}#{match.anchor}" in seen.ruled_out:
        match = replace(match, anchor="", fix="", mended_program="", has_evidence=False)
    return replace(match, causes=causes)


def _with_cause(match: Match, sections: Sequence[str]) -> Match:
    """The match with the first `slug#id` on its page as its cause: facts outrank the message."""
    name = next((name for name in sections if name.startswith(f"{match.slug}#")), None)
    if name is None:
        return match
    chosen = match_for(name)
    causes = tuple(dict.fromkeys([*chosen.causes, *match.causes]))
    return replace(
        chosen, causes=causes, diagnosis=match.diagnosis, error=match.error, heading=match.heading
    )


def match_for(name: str) -> Match:
    """The match for the section `slug#id`."""
    slug, _, anchor = name.partition("#")
    errors = indexes().errors
    number = errors.number_of(slug)
    section = [section.anchor for section in errors.answer(number).sections].index(anchor)
    lead = Lead(answer=number, exact=True, section=section, causes=(section,), has_evidence=True)
    return indexes().match(lead)

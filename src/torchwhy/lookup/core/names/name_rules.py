"""A report on a name -> the page, the cause and the diagnosis, by the pages' `names`."""

from dataclasses import replace

from torchwhy.lookup.core.error_index import IndexedNameRule
from torchwhy.lookup.core.lead import Lead
from torchwhy.lookup.core.matching.conditions import holds, is_in_view
from torchwhy.lookup.core.names.name_report import NameReport


def lead_from_rules(rules: list[IndexedNameRule], report: NameReport, context: str) -> Lead | None:
    """The page and causes of the first rule that holds."""
    missing = report.missing
    values = {"found": report.found, "module": missing.module, "name": missing.name}
    values["path"] = missing.path
    for rule in rules:
        fits_frames = is_in_view(rule.frames, context)
        if fits_frames and holds(rule.when, values) and not holds(rule.unless, values):
            return Lead(
                answer=rule.answer,
                section=rule.causes[0] if len(rule.causes) == 1 else None,
                causes=tuple(rule.causes),
                has_evidence=len(rule.causes) == 1,
                diagnosis=report.diagnosis if rule.suggest else report.fact,
            )
    return None


def with_report(lead: Lead, rules: list[IndexedNameRule], report: NameReport, context: str) -> Lead:
    """A wording's lead keeps its page, and its cause unless that page's `names` settle one."""
    ruled = lead_from_rules([rule for rule in rules if rule.answer == lead.answer], report, context)
    if ruled and (lead.section is None or ruled.section is not None):
        return replace(ruled, heading=lead.heading)
    # Whoever chose the cause knows better than a guess from the spelling.
    added = report.diagnosis if lead.section is None else report.fact
    return replace(lead, diagnosis=f"{lead.diagnosis} {added}" if lead.diagnosis else added)

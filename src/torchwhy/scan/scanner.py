"""Applies every rule to a file."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from torchwhy.release_numbers import release_key
from torchwhy.scan import changed_arguments, refused_loads, silent_mistakes
from torchwhy.scan.finding import Finding
from torchwhy.scan.missing_names import missing_names
from torchwhy.scan.program import Place, Program
from torchwhy.scan.source import Cell, Unreadable, parse, read_cells, source_files
from torchwhy.terminal import counted

RULES = (*changed_arguments.RULES, *refused_loads.RULES, *silent_mistakes.RULES)
_IGNORE = re.compile(r"#.*\btorchwhy: *ignore\b")


@dataclass(kw_only=True)
class Scanned:
    findings: list[Finding] = field(default_factory=list)
    # A sentence for each file, or each cell, that could not be read.
    unread: list[str] = field(default_factory=list)
    # How many files there were, and how many of them those sentences are about.
    files: int = 0
    files_with_gaps: int = 0

    def summary(self, release: str) -> str:
        counts = f"{counted(len(self.findings), 'finding')} in {counted(self.files, 'file')}"
        gaps = f" All or part of {counted(self.files_with_gaps, 'file')} could not be read."
        return f"{counts}, for PyTorch {release}.{gaps if self.unread else ''}"


def scan_paths(paths: Sequence[Path], release: str) -> Scanned:
    total = Scanned()
    for path in source_files(paths):
        try:
            scanned = scan_cells(str(path), read_cells(path), release)
        except Unreadable as error:
            scanned = Scanned(unread=[f"{path} was not scanned: {error}"])
        total.findings += scanned.findings
        total.unread += scanned.unread
        total.files += 1
        total.files_with_gaps += bool(scanned.unread)
    return total


def scan_cells(path: str, cells: Sequence[Cell], release: str) -> Scanned:
    parsed, unread = [], []
    for cell in cells:
        try:
            parsed.append((cell, parse(cell)))
        except Unreadable as error:
            subject = f"cell {cell.number} of {path}" if cell.number else path
            unread.append(f"{subject} was not scanned: {error}")
    lines = [re.split(r"\r\n|\r|\n", cell.text) for cell, _ in parsed]
    findings = set()
    for place, rule, message, section in _sightings(Program([t for _, t in parsed]), release):
        line, (slug, _, anchor) = place.node.lineno, section.partition("#")
        if not any(map(_IGNORE.search, lines[place.tree][line - 1 : place.node.end_lineno])):
            number = parsed[place.tree][0].number
            findings.add(
                Finding(
                    path=path,
                    cell=number,
                    line=line,
                    rule=rule,
                    message=message,
                    slug=slug,
                    anchor=anchor,
                )
            )
    in_order = sorted(findings, key=lambda each: (each.cell or 0, each.line, each.message))
    return Scanned(findings=in_order, unread=unread)


def _sightings(
    program: Program, release: str
) -> Iterator[tuple[Place[ast.stmt | ast.expr], str, str, str]]:
    """Each place, with its rule's name, its message and its section."""
    for place, lack in missing_names(program, release):
        yield place, "missing-name", lack.message, lack.section
    for rule in RULES:
        if not rule.since or release_key(release) >= release_key(rule.since):
            for place, message in rule.find(program):
                yield place, rule.name, message, rule.section

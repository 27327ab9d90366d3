"""How often each answer is asked for. `scripts/count_demand.py` writes the file."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from torchwhy.errors import UsageError
from torchwhy.pages.answers import Answer

_HEADER = """\
# How many public questions the lookup leads to each answer. The site lists the highest first.
# An answer with no line counts as 0. To count again, see scripts/count_demand.py.
"""
_ROW = re.compile(r"(\S+)\s+([0-9]+)")


def demand_file(root: Path) -> Path:
    return root / "docs" / "demand.tsv"


def read_demand(path: Path) -> dict[str, int]:
    """Return the count of each slug, or none if there is no file."""
    lines = path.read_text(encoding="utf-8-sig").splitlines() if path.exists() else []
    counts = {}
    for number, line in enumerate(map(str.strip, lines), 1):
        if row := _ROW.fullmatch(line):
            counts[row[1]] = int(row[2])
        elif line and not line.startswith("#"):
            raise UsageError(f"{path}:{number}: write an answer's slug, a tab and a whole number")
    return counts


def write_demand(path: Path, counts: Mapping[str, int], source: str) -> None:
    rows = [f"{slug}\t{counts[slug]}\n" for slug in sorted(counts, key=lambda s: (-counts[s], s))]
    path.write_text(f"{_HEADER}# Counted in: {source}\n{''.join(rows)}", encoding="utf-8")


def by_label(answers: Sequence[Answer]) -> list[Answer]:
    return sorted(answers, key=lambda answer: (answer.label or answer.title).strip('`".').lower())


def by_demand(answers: Sequence[Answer], demand: Mapping[str, int]) -> list[Answer]:
    """Return the most asked first. Equals are in the order of their labels."""
    return sorted(by_label(answers), key=lambda answer: -demand.get(answer.slug, 0))

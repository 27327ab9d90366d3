"""count_demand.py QUESTIONS SOURCE: counts how often each answer is asked for, in docs/demand.tsv.

QUESTIONS is a text file with one public question or error message on each line. SOURCE says where
they are from, and is kept in the result. A question counts only if the lookup is sure.
"""

import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from torchwhy import explain
from torchwhy.locations import project_root
from torchwhy.site.demand import demand_file, write_demand


def count(questions: Iterable[str]) -> Counter[str]:
    found = (explain(question) for question in questions if question.strip())
    return Counter(each.matches[0].slug for each in found if each.confident)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    lines = Path(sys.argv[1]).read_text(encoding="utf-8-sig").splitlines()
    write_demand(demand_file(project_root(Path.cwd())), count(lines), sys.argv[2])

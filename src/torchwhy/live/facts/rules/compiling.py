"""Python that `torch.compile` cannot capture."""

from __future__ import annotations

import re
from typing import Iterator

from ..fact import Fact, explained_at, rule
from ..failure import Failure

BRANCH = explained_at("export-data-dependent#branch")
LOOP = explained_at("export-data-dependent#loop")


@rule
def data_dependent(failure: Failure) -> Iterator[Fact]:
    if not failure.says("Data-dependent branching"):
        return
    quoted = failure.message.partition("from user code:")[2]
    words = re.findall(r'File ".*\n +(\w*)', quoted)[-1:]
    if words == ["while"]:
        yield Fact("This `while` tests a tensor's value, which is unknown when compiling.", LOOP)
    elif words in (["if"], ["elif"]):
        yield Fact(
            "This `if` tests a tensor's value, which is unknown when compiling. If both results "
            "are cheap to compute, choose with torch.where(test, a, b).",
            BRANCH,
        )

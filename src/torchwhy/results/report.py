"""These functions put results into words."""

import re
import textwrap
from collections import Counter
from collections.abc import Sequence

from torchwhy.terminal import printable
from torchwhy.verify.result import Result

_UNDECLARED = re.compile(r"raised (?:\w+\.)*(\w+)(?!.*, not the declared )")


def describe_failure(result: Result) -> str:
    where = f" [{result.target}, PyTorch {result.torch}]" if result.hash else ""
    heading = f"{result.path}:{result.line}: {result.reason}{where}"
    detail = result.detail.rstrip()
    if raised := _UNDECLARED.match(result.reason):
        detail += f'\nIf this is the mistake that the page shows, mark it raises="{raised[1]}".'
    return printable(f"{heading}\n{textwrap.indent(detail, '    ')}".rstrip())


def tally(results: Sequence[Result]) -> str:
    statuses = Counter(result.status for result in results)
    cached = sum(result.cached for result in results)
    return (
        f"{statuses['passed']} passed{f' ({cached} cached)' if cached else ''}, "
        f"{statuses['failed']} failed, {statuses['not-run']} not run"
    )

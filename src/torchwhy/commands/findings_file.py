"""`--report FILE`, for `scan` and `audit`."""

import dataclasses
import json
from collections.abc import Iterable
from pathlib import Path

from torchwhy.errors import UsageError
from torchwhy.scan.finding import Finding
from torchwhy.scan.source import is_source
from torchwhy.storage import write_atomically

_START = b'{\n "findings"'


def check_destination(path: Path) -> None:
    """Refuses a file that is the reader's own work, as when the report's name was forgotten."""
    start = b""
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(len(_START))
    is_other = start not in (b"", _START) or (path.exists() and not path.is_file())
    if is_source(path) or is_other:
        raise UsageError(f"--report would write over {path}; give it a name such as findings.json")


def write_findings(path: Path, findings: Iterable[Finding]) -> None:
    document = {"findings": [dataclasses.asdict(finding) for finding in findings]}
    write_atomically(path, json.dumps(document, indent=1).encode())

"""`torchwhy audit`: does all that `run` does, and watches the first steps for silent mistakes."""

import os
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from torchwhy.commands.findings_file import check_destination, write_findings
from torchwhy.commands.run import run
from torchwhy.commands.run_reports import Reports, say
from torchwhy.errors import UsageError
from torchwhy.live.hooks.run import AUDIT_REQUEST
from torchwhy.output.audit_text import Summary, describe_audit
from torchwhy.scan.finding import Finding


def main(arguments: Namespace) -> NoReturn:
    words, report = arguments.program, None
    if words and words[0].partition("=")[0] == "--report":
        option = words[0].split("=", 1) if "=" in words[0] else words[:2]
        if len(option) < 2 or not option[1]:
            raise UsageError("--report needs the name of a file, such as audit.json")
        report, words = Path(option[1]), words[1 if "=" in words[0] else 2 :]
        check_destination(report)
    run("audit", words, lambda folder: AuditReports(folder, report))


class AuditReports(Reports):
    """This says each finding as it comes, and once however many ranks report it."""

    def __init__(self, folder: Path, report: Path | None) -> None:
        super().__init__(folder)
        (folder / AUDIT_REQUEST).touch()
        self._report = report
        self._findings: dict[tuple[str, int, str], Finding] = {}
        self._summaries: dict[int, Summary] = {}

    def finish(self, status: int) -> None:
        super().finish(status)
        say(describe_audit(list(self._summaries.values()), len(self._findings)))
        if self._report:
            try:
                write_findings(self._report, self._findings.values())
            except OSError as error:  # the exit status stays the program's
                say(f"torchwhy: {error}")

    def _read(self) -> None:
        for fields in self._take(".finding"):
            self._found(Finding(**fields))
        for fields in self._take(".summary"):
            self._summaries[fields["process"]] = Summary(**fields)
        super()._read()

    def _found(self, finding: Finding) -> None:
        from torchwhy.output.findings_text import describe_findings  # it loads the lookup

        finding = replace(finding, path=finding.path.removeprefix(os.getcwd() + os.sep))
        key = (finding.path, finding.line, finding.rule)
        if key not in self._findings:
            self._findings[key] = finding
            self._reporter.leave_warnings_of(finding.slug)
            say(f"torchwhy: {describe_findings([finding])}")

"""`torchwhy scan`."""

import sys
from argparse import Namespace

from torchwhy.commands.annotations import annotate
from torchwhy.commands.findings_file import check_destination, write_findings
from torchwhy.output.findings_text import describe_findings
from torchwhy.scan.release import choose_release
from torchwhy.scan.scanner import scan_paths
from torchwhy.terminal import printable


def main(arguments: Namespace) -> int:
    release, warning = choose_release(arguments.torch)
    report = arguments.report
    if report:
        check_destination(report)
    scanned = scan_paths(arguments.paths, release)
    findings = scanned.findings
    for sentence in filter(None, [warning, *scanned.unread]):
        print(printable(f"torchwhy: {sentence}"), file=sys.stderr)
    if findings:
        print(describe_findings(findings), end="\n\n")
    for finding in findings:
        # A cell's line is not a line of the notebook's file.
        where = f"Cell {finding.cell}, line {finding.line}: " if finding.cell else ""
        annotate(finding.path, 1 if where else finding.line, where + finding.message, sys.stdout)
    print(f"torchwhy: {scanned.summary(release)}")
    if report:
        write_findings(report, findings)
    return 1 if findings else 0

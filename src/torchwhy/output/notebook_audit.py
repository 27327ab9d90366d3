"""`%audit`, in IPython and Jupyter: watches the cells that follow."""

import importlib
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from torchwhy.output.audit_text import Summary, describe_audit
from torchwhy.output.findings_text import describe_findings
from torchwhy.scan.finding import Finding


class NotebookAudit:
    """`say` prints a text, and `on_found` gets the slug of each finding's answer."""

    def __init__(
        self, shell: Any, say: Callable[[str], None], on_found: Callable[[str], None]
    ) -> None:
        # The audit reads PyTorch from `sys.modules` as it is imported.
        version = importlib.import_module("torch").__version__
        from torchwhy.live.audit.auditor import OLDEST_TORCH, Auditor

        self._shell, self._say, self._on_found = shell, say, on_found
        self._findings = 0
        self._summary = self._said = Summary()
        self._auditor = Auditor(self._found, self._summarized)
        if version < OLDEST_TORCH:
            say(describe_audit([Summary(old_torch=str(version))], 0))
        else:
            self._auditor.start()
            say("torchwhy: audit will watch the next training, and its first evaluation.")

    def after_cell(self, has_failed: bool) -> None:
        self._auditor.between_cells(has_failed)
        progress = [(each.steps, each.evaluation_passes) for each in (self._summary, self._said)]
        if progress[0] != progress[1]:
            self._said = self._summary
            self._say(describe_audit([self._summary], self._findings))

    def stop(self) -> None:
        self._auditor.stop()

    def _found(self, fields: dict[str, Any]) -> None:
        finding = Finding(**fields)
        # A cell's file is a temporary one. From IPython 8, its name is known, such as `In[3]`.
        name_of = getattr(self._shell.compile, "format_code_name", lambda _: None)
        if name := name_of(finding.path):
            finding = replace(finding, path=name[1])
        self._findings += 1
        self._on_found(finding.slug)
        self._say(f"torchwhy: {describe_findings([finding])}")

    def _summarized(self, fields: dict[str, Any]) -> None:
        self._summary = Summary(**fields)

"""What `audit` finds in programs, and whether it changes their results.

    python -m benchmarks.audit [--compare] PATH...

A PATH is a script, a folder with a `run.txt` of the words after `python`, or `snippets` for the
answers' sound snippets. `--compare` runs each a second time, without the audit.
"""

import argparse
import shlex
from dataclasses import replace
from pathlib import Path

from benchmarks.forked_audit import Job, audit_all
from torchwhy.pages.answers import read_answers
from torchwhy.pages.model import Snippet, allows
from torchwhy.releases import CURRENT

ROOT = Path(__file__).resolve().parents[1]


def job_for(snippet: Snippet) -> Job:
    files = {step.options.file: step.code for step in snippet.lineage if step.is_file}
    code = "\n".join(step.code for step in snippet.lineage if not step.is_file)
    name = f"{snippet.path.stem}:{snippet.line}"
    data = [str(path) for step in snippet.lineage for path in step.data]
    return Job(name=name, command=["snippet.py"], files={**files, "snippet.py": code}, data=data)


def sound_snippets() -> list[Snippet]:
    """Those that use a module or an optimizer, on a CPU, and do not continue a mistake."""
    return [
        snippet
        for answer in read_answers(ROOT)
        for snippet in answer.page.snippets
        if allows(snippet.options.torch, CURRENT) and not snippet.needs
        if all(each.language == "python" for each in snippet.lineage if not each.is_file)
        if not any(x.shows_failure or x.options.wrong or x.options.skip for x in snippet.lineage)
        if any(word in each.code for each in snippet.lineage for word in ("nn.", "optim", "model"))
    ]


def _jobs(path: str) -> list[Job]:
    if path == "snippets":
        return [job_for(snippet) for snippet in sound_snippets()]
    if Path(path).is_dir():
        return [Job(name=path, folder=path, command=shlex.split(Path(path, "run.txt").read_text()))]
    return [Job(name=path, files={"train.py": Path(path).read_text()})]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--compare", action="store_true")
    arguments = parser.parse_args()
    jobs = [job for path in arguments.paths for job in _jobs(path)]
    plain = [replace(job, is_audited=False) for job in jobs if arguments.compare]
    states = {outcome.name: outcome.state for outcome in audit_all(plain)} if plain else {}
    found = failed = changed = 0
    for outcome in audit_all(jobs):
        notes = [f"{x['line']}: [{x['rule']}] {x['message']}" for x in outcome.findings]
        notes += [f"FAILED: {line}" for line in outcome.error.splitlines()[-1:]]
        notes += [f"CHECK FAILED: {x}" for x in outcome.summary.get("failures", {}).items()]
        is_changed = states.get(outcome.name, outcome.state) != outcome.state
        notes += ["CHANGED"] * is_changed
        found, failed = found + bool(outcome.findings), failed + bool(outcome.error)
        changed += is_changed
        print(
            f"{outcome.name} ({outcome.summary.get('steps')} steps)", *notes, sep="\n  ", flush=True
        )
    print(f"{len(jobs)} programs: {found} with findings, {failed} failed, {changed} changed")


if __name__ == "__main__":
    main()

import json
from dataclasses import asdict
from importlib import metadata

import pytest
from support import ROOT

from benchmarks.forked_audit import Outcome, audit_all
from torchwhy.hashing import digest
from torchwhy.locations import cache_dir
from torchwhy.storage import write_atomically


@pytest.fixture(scope="session")
def audited():
    """Gives the jobs' outcomes by name. They are kept until the audit or a package changes."""
    sources = [*sorted(ROOT.glob("src/torchwhy/live/**/*.py")), ROOT / "benchmarks/forked_audit.py"]
    packages = sorted(f"{each.name}=={each.version}" for each in metadata.distributions())
    folder = cache_dir() / "audit" / digest(*(path.read_text() for path in sources), *packages)

    def run(jobs):
        paths = {job.name: folder / digest(json.dumps(asdict(job))) for job in jobs}
        new = [job for job in jobs if not paths[job.name].exists()]
        outcomes = {outcome.name: outcome for outcome in audit_all(new)} if new else {}
        for name, outcome in outcomes.items():
            if not outcome.error:  # which may have been the machine's
                write_atomically(paths[name], json.dumps(asdict(outcome)).encode(), durable=False)
        kept = (path for name, path in paths.items() if name not in outcomes)
        return {each["name"]: Outcome(**each) for each in map(_read, kept)} | outcomes

    return run


def _read(path):
    return json.loads(path.read_text())

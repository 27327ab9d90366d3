"""A checkout's cached indexes."""

import pytest
from support import write

from torchwhy.lookup.bundle import CheckoutBundle
from torchwhy.lookup.index import build


@pytest.mark.parametrize("source", ["snippets/a.py", "environments.toml"])
def test_a_part_is_built_again_only_when_a_source_changes(source, project, monkeypatch):
    builds = iter([b"1", b"2"])
    monkeypatch.setattr(build, "build_group", lambda *_: {"fixes/0": next(builds)})
    write(source, "# before")
    assert [CheckoutBundle(project).load("fixes/0") for _ in range(2)] == [1, 1]
    write(source, "# and after")
    assert CheckoutBundle(project).load("fixes/0") == 2

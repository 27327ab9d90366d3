import pytest
from support import ROOT

from scripts.count_demand import count
from torchwhy.errors import UsageError
from torchwhy.site.demand import demand_file, read_demand, write_demand


def test_only_questions_with_a_sure_answer_are_counted_and_the_file_keeps_them(tmp_path):
    error = "RuntimeError: mat1 and mat2 shapes cannot be multiplied (1x2 and 3x4)"
    counts = count([error, "", error, "KeyError: 'kettle'"])
    write_demand(tmp_path / "demand.tsv", counts, "a test")
    assert read_demand(tmp_path / "demand.tsv") == {"linear-shape-mismatch": 2}


def test_a_line_without_a_count_is_named(tmp_path):
    (tmp_path / "demand.tsv").write_text("# a comment\na\t1\nb\tmany\n")
    with pytest.raises(UsageError, match=r"demand\.tsv:3"):
        read_demand(tmp_path / "demand.tsv")


def test_each_counted_slug_is_an_answer():
    counted = read_demand(demand_file(ROOT)).keys()
    assert counted
    assert counted - {path.stem for path in ROOT.glob("docs/answers/*/*.md")} == set()

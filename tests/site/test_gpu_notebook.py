"""No test here meets a GPU: the notebook is rehearsed, with the simulator in the GPU's place."""

import zipfile
from pathlib import Path

import pytest
from browser import serving
from nbclient.exceptions import CellExecutionError
from notebook_runs import read, run_all, shown_under
from support import answer, fence, output, page_of, result_for, write

from torchwhy.pages.answers import as_answer
from torchwhy.results.files import read_folders, save
from torchwhy.results.stored import StoredResults
from torchwhy.site.release_history import ReleaseHistory
from torchwhy.site.runnable.gpu_notebook import ARCHIVE, NOTEBOOK, gpu_files
from torchwhy.site.status_page import status_page

NOTHING = StoredResults([])
REPOSITORY = "https://github.com/example/example/"


@pytest.fixture
def answers(project, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    write("snippets/n.txt", "3")
    write("snippets/start.py", "import torch\n")
    code = '--8<-- "snippets/start.py"\nprint(torch.ones(int(open("n.txt").read()), device="cuda").sum())'
    body = fence(code, 'python {needs="cuda" data="snippets/n.txt"}') + output("tensor(3., device='cuda:0')")  # fmt: skip
    pages = {"on-gpu": answer(body), "on-cpu": answer()}
    return [as_answer(page_of(text, f"docs/answers/t/{name}.md")) for name, text in pages.items()]


def published(answers, folder, site="", stored=NOTHING):
    for name, content in gpu_files(answers, stored, site, ""):
        write(folder / name, content)
    return read((folder / "status" / NOTEBOOK).read_bytes())


def printed(notebook):
    return "".join(shown_under(cell).stdout for cell in notebook.cells if cell.cell_type == "code")


def test_a_rehearsal_from_the_sites_address_gives_results_for_the_sites_snippets(answers, tmp_path):
    (www := tmp_path / "www").mkdir()
    (hosted := tmp_path / "hosted").mkdir()
    with serving(www) as url:
        notebook = published(answers, www, url)
        notebook.cells[1].source = notebook.cells[1].source.replace("= False", "= True")
        said = printed(run_all(notebook, hosted))
    assert "The simulator agrees on 1 of 1 compared." in said
    assert "A rehearsal is not evidence. Do not send" in said
    (packed,) = hosted.rglob("*.zip")
    assert packed.name == "rehearsal.zip"
    zipfile.ZipFile(packed).extractall("received")
    results, complaints = read_folders([Path("received")])
    assert complaints == []
    expected = (answers[0].page.snippets[0].hash, "docs/answers/t/on-gpu.md", "sim", "passed")
    assert [(r.hash, r.path, r.target, r.status) for r in results] == [expected] * 2


def test_without_a_gpu_it_says_so_and_makes_nothing_to_send(answers, tmp_path):
    said = printed(run_all(published(answers, tmp_path), tmp_path / "status"))
    assert "finds no GPU here" in said
    assert "There are no results." in said
    assert [path.name for path in (tmp_path / "status").rglob("*.zip")] == [ARCHIVE]


def test_it_packs_a_gpus_files_under_the_names_that_the_maintainer_unpacks(answers, tmp_path):
    notebook, made_up = published(answers, tmp_path), result_for(answers[0].page.snippets[0], target="cuda")  # fmt: skip
    save([made_up], tmp_path / "status/demo_torchwhy/gpu-results")
    packed = printed(run_all(notebook, tmp_path / "status")).partition("Please send ")[2].strip()
    assert Path(packed).name == "gpu-results.zip"
    assert [name[:16] for name in zipfile.ZipFile(packed).namelist()] == ["cuda-2.16.0-cpu-"]


def test_with_no_address_it_asks_for_the_archive(answers, tmp_path):
    notebook = published(answers, tmp_path / "www")
    assert not any("http" in cell.source for cell in notebook.cells)
    with pytest.raises(CellExecutionError, match=f"Put {ARCHIVE} in"):
        run_all(notebook, tmp_path)


def test_status_invites_a_run_and_both_say_that_no_gpu_was_met_until_one_is(answers, tmp_path):
    on_gpu = StoredResults([result_for(answers[0].page.snippets[0], target="cuda")])
    for stored in (NOTHING, on_gpu):
        status = status_page(answers, stored, ReleaseHistory(), REPOSITORY)
        opening = published(answers, tmp_path, stored=stored).cells[0].source
        assert ["never met a GPU" in text for text in (status, opening)] == [stored is NOTHING] * 2
    for text in (f'href="{NOTEBOOK}"', f'href="{ARCHIVE}"', f"{REPOSITORY}issues/new", "-d evidence"):  # fmt: skip
        assert text in status


def test_a_site_with_no_snippet_for_a_gpu_invites_nobody(answers):
    assert list(gpu_files(answers[1:], NOTHING, "", "")) == []
    assert NOTEBOOK not in status_page(answers[1:], NOTHING, ReleaseHistory())

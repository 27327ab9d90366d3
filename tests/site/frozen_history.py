"""Two made-up answers, and a made-up history of them that no run will ever change."""

from dataclasses import replace

from support import ROOT, answer, fence, output, write

from torchwhy.history.files import history_dir
from torchwhy.history.runs import History, Release, Run
from torchwhy.pages.reading import read_page
from torchwhy.pages.snippets import without_claims

RAN = ("2.12", "2.13", "2.14", "2.15", "2.16")
HOSTILE = "<img src=q onerror=alert(1)>"
LACKS = Run(error="AttributeError: module 'torch' has no attribute 'mend'", line=1, broke=True)
NEW_WORDS = "RuntimeError: the widget has 3 sides and needs 4"
OLD_WORDS = "RuntimeError: bad widget of 3 sides"


def since(first, new, old):
    return {name: new if name >= first else old for name in RAN}


# Each snippet, under what leads up to it, and its runs.
WIDGETS = [
    (
        "## The widget is short {#short}\n\n"
        + fence("widget()", 'python {raises="RuntimeError"}')
        + output(NEW_WORDS, '{torch=">=2.16"}')
        + output(OLD_WORDS, '{torch="<2.16"}'),
        since("2.15", Run(error=NEW_WORDS, line=1), Run(error=OLD_WORDS, line=1)),
    ),
    (
        fence("torch.mend()", 'python {fix torch=">=2.16"}') + output("mended"),
        since("2.14", Run("mended"), LACKS),
    ),
    (
        "## Other things\n\n" + fence("print(clock())") + output("took ... s"),
        {name: Run(f"took {name[2:]} s") for name in RAN},
    ),
    (
        fence("on_gpu()", 'python {needs="cuda"}') + output("cuda:0"),
        {"2.14": Run("cuda"), "2.15": Run("cuda:0"), "2.16": Run("cuda:0")},
    ),
    (fence("echo hello", 'bash {torch=">=2.16"}') + output("hello"), {}),
]
GADGETS = [
    (
        fence("import numpy\nprint(total())") + output("start\nsum is 2"),
        since("2.13", Run("start\nsum is 2"), Run(f"start\nsum is 1\n{HOSTILE}")),
    ),
    (
        fence("load()", 'python {raises="ValueError"}') + output("ValueError: unsafe"),
        since("2.14", Run(error="ValueError: unsafe", line=1), Run(fault="did not raise ValueError")),
    ),
    (
        fence("old()", 'python {warns="FutureWarning"}') + output("FutureWarning: going"),
        since("2.16", Run(warnings=("FutureWarning: going",)), Run(fault="did not warn with FutureWarning")),
    ),
    (
        "## In a file {#file}\n\n"
        + fence("torch.mend()", 'python {fix file="mending.py"}')
        + fence("import mending", "python {continues}"),
        since("2.13", Run(), LACKS),
    ),
]  # fmt: skip
WORDINGS = [
    {"text": "the widget has {n} sides and needs {m}", "causes": ["short"]},
    {"text": "bad widget of {n} sides", "reported": "older releases", "causes": ["short"]},
    {"text": "module 'torch' has no attribute 'mend'", "reported": "forums", "causes": ["short"]},
    {"text": "the widget is on fire today", "reported": "Windows", "causes": ["short"]},
]


def release(name):
    is_old = name == "2.12"
    return Release(
        f"{name}.0",
        python="3.10" if is_old else "3.11",
        build="cu1",
        packages={"numpy": "1.26.4" if is_old else "2.4.6"},
        first_run="2026-03-04",
        last_run="2026-03-04",
        no_simulator="it does not compile" if name < "2.14" else "",
    )


def write_project(root):
    """With no results, as in a fresh clone. Returns the two pages and the history."""
    nav = "index.md, Answers: x, errors.md, changes.md, status.md, manual/verification.md, manual/simulator.md, manual/lookup.md"
    write(root / "mkdocs.yml", f"INHERIT: {ROOT / 'mkdocs.yml'}\nwatch: []\nnav: [{nav}]\nplugins: [torchwhy]")  # fmt: skip
    write(root / "docs/index.md", "# Home\n\n<!-- paste box -->")
    for name in ("verification", "simulator", "lookup"):
        write(root / f"docs/manual/{name}.md", f"# {name}")
    releases = {"2.11": Release("2.11.0", not_installed="no wheel")} | {n: release(n) for n in RAN}
    history, pages = History(releases), []
    for slug, entries, errors in (("widgets", WIDGETS, WORDINGS), ("gadgets", GADGETS, [])):
        text = answer("".join(text for text, _ in entries), title=f"Why `{slug}`?", errors=errors)
        pages.append(read_page(write(root / f"docs/answers/t/{slug}.md", text), root))
        for snippet, (_, runs) in zip(pages[-1].snippets, entries, strict=True):
            repeated = {name: replace(run, repeated=True) for name, run in runs.items()}
            history.runs[without_claims(snippet).hash] = repeated
    history.write(history_dir(root))
    return *pages, history

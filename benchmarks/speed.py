"""`make bench`: the verifier beside its peers, and the whole product at ten times its size."""

import argparse
import gzip
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import generated
from benchmarks.measuring import Cost, measure, program
from torchwhy.verify.machine import probe
from torchwhy.verify.runners.compiler import compile_flags, link_flags

VERIFY = [program("torchwhy"), "verify", "--target", "cpu"]
_SNIPPETS = 200
_SEARCH = """
import json, sys
from torchwhy.lookup.core.indexes import Indexes
from torchwhy.lookup.core.lookup import look_up
from torchwhy.lookup.core.reading.log_reader import read_log
indexes = Indexes(lambda part: json.load(open(f"site/assets/lookup/{part}.json", "rb")))
assert all(look_up(read_log(sys.argv[1]), indexes).confident for _ in range(50))
"""


def report(name: str, value: float, target: float, detail: str, *, at_least: bool = False) -> None:
    met = value >= target if at_least else value <= target
    goal = f"{'at least' if at_least else 'at most'} {target:.4g}"
    print(f"{name:46}{value:8.2f}  {goal:15}{'met' if met else 'MISSED':8}{detail}", flush=True)


def snippets(folder: Path) -> None:
    for page in range(_SNIPPETS // 5):
        text = "".join(generated.fenced(5 * page + number) for number in range(5))
        (folder / f"page-{page}.md").write_text(text)

    def median(*command: object) -> float:
        return sorted(measure(command, folder).seconds for _ in range(3))[1]

    def in_new_interpreter(number: int) -> None:
        measure([sys.executable, "-c", generated.small_snippet(number)[0]], folder)

    peer = median(program("pytest"), "-q", "--markdown-docs")
    ours, again = median(*VERIFY, ".", "--no-cache"), median(*VERIFY, ".")
    started = time.perf_counter()
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        list(threads.map(in_new_interpreter, range(_SNIPPETS)))
    each = time.perf_counter() - started
    report("200 snippets / pytest-markdown-docs", ours / peer, 1.25, f"{ours:.1f} s, {peer:.1f} s")
    report("an interpreter each / 200 snippets", each / ours, 30, f"{each:.0f} s", at_least=True)
    report("unchanged / pytest-markdown-docs", again / peer, 0.1, f"{again:.2f} s")


def libtorch(folder: Path) -> None:
    def verify(number: int) -> float:
        page = f"```cpp\n{generated.libtorch_program(number)}```\n\n```output\n{number}\n```\n"
        (folder / "page.md").write_text(page)
        return measure([*VERIFY, "page.md"], folder).seconds

    first, warm = verify(1), verify(2)
    machine = probe()
    (folder / "main.cpp").write_text(generated.libtorch_program(2))
    flags = [*compile_flags(machine), "main.cpp", *link_flags(machine, "cpu")]
    plain = measure([machine.compiler, *flags], folder).seconds
    detail = f"{warm:.1f} s, {plain:.1f} s; the first took {first:.0f} s"
    report("one more libtorch snippet / plain g++", warm / plain, 1 / 2, detail)


def _site_costs(folder: Path, pages: int) -> dict[str, Cost]:
    error = generated.write_project(folder, pages)
    return {
        "verify": measure([*VERIFY, "--no-cache"], folder),
        "check": measure([program("torchwhy"), "check"], folder),
        "build": measure([program("mkdocs"), "build", "--strict"], folder),
        "search": measure([sys.executable, "-c", _SEARCH, error], folder),
    }


def scale(folder: Path) -> None:
    small, large = _site_costs(folder / "small", 130), _site_costs(folder / "large", 1300)
    for step, after in large.items():
        for unit, old, new in zip(("s", "MB"), small[step], after, strict=True):
            name = f"{step}, 1,300 / 130 pages, {'time' if unit == 's' else 'memory'}"
            report(name, new / old, 12, f"{new:.1f} {unit}, {old:.1f} {unit}")
    report("largest process, MB", max(cost.megabytes for cost in large.values()), 1000, "")
    pages = folder.glob("*/site/answers/*/*/index.html")
    size = max(len(gzip.compress(page.read_bytes(), 6)) for page in pages)
    report("largest answer page, gzipped, KB", size / 1000, 16, "")


def audit(folder: Path) -> None:
    subprocess.run([sys.executable, "-m", "benchmarks.audit_cost"], check=True)


def main() -> None:
    parts = {part.__name__: part for part in (snippets, libtorch, scale, audit)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}")
    chosen = parser.parse_args().parts or list(parts)
    if unknown := set(chosen) - set(parts):
        parser.error(f"no part is called {', '.join(unknown)}")
    for name in chosen:
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as cache:
            os.environ["TORCHWHY_CACHE_DIR"] = cache
            parts[name](Path(folder))


if __name__ == "__main__":
    main()

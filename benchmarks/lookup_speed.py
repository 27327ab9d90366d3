"""Times the lookup in Chromium, the terminal and `mcp`. Run `make site` first."""

import argparse
import asyncio
import gzip
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.lookup import read_reports
from benchmarks.measuring import measure, program
from tests.browser import chromium, requests_from_now, serving

_ERROR = "RuntimeError: mat1 and mat2 shapes cannot be multiplied (112x28 and 784x10)\n"
_SLUG = "linear-shape-mismatch"
_WORDS = ("the", "of", "and", "to", "in", "model", "data", "time", "people", "year", "way", "day")
_TIME_EACH = """async (texts) => {
  const { lookUp } = await import(new URL("assets/lookup/lookup.js", location.href));
  const times = [];
  for (const text of texts) {
    const started = performance.now();
    await lookUp("benchmark", text);
    times.push(performance.now() - started);
  }
  return times;
}"""
# One line of each kind of healthy log.
_LOGS: dict[str, Callable[[random.Random], str]] = {
    "steps": lambda r: f"epoch {r.randrange(90)} step {r.randrange(10**5)} loss {r.random()}\n",
    "a progress bar": lambda r: (
        f"\r{r.randrange(100)}%|{'█' * r.randrange(10):10}| [01:07<00:20, {r.random():.2f}it/s]"
    ),
    "JSON with ids": lambda r: f'{{"run": "{r.getrandbits(64):x}", "val_error": {r.random()}}}\n',
    "warnings": lambda r: f"a.py:7: UserWarning: slow sample {r.randrange(999)}\n  load(path)\n",
    "generated text": lambda r: " ".join(r.choices(_WORDS, k=r.randrange(5, 20))) + "\n",
}


def _log(kind: str, megabytes: int) -> str:
    """A healthy log that ends in an error."""
    chance, lines, size = random.Random(0), [], 0
    while size < megabytes * 10**6:
        lines.append(_LOGS[kind](chance))
        size += len(lines[-1].encode())
    return "".join(lines) + "\n" + _ERROR


def _spread(times: list[float]) -> str:
    return f"median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms"


def _first_answer(page: Page, url: str, site: Path) -> None:
    page.goto(url)
    page.wait_for_load_state("networkidle")
    addresses = requests_from_now(page)
    started = time.perf_counter()
    page.fill("#tw-paste", _ERROR)
    page.wait_for_selector(".tw-found-fix")
    seconds = time.perf_counter() - started
    files = {site / address.removeprefix(url) for address in addresses}
    size = sum(len(gzip.compress(file.read_bytes(), 6)) for file in files)
    print(f"first answer, with its fix: {size / 1000:.0f} KB gzipped, {seconds:.2f} s on loopback")


def in_browser(site: Path, queries: dict[str, list[str]]) -> None:
    with serving(site) as url, chromium() as browser:
        page = browser.new_page()
        _first_answer(page, url, site)
        page.evaluate(_TIME_EACH, ["load the index of questions"])
        for kind, texts in queries.items():
            print(f"browser, {len(texts)} {kind}s: {_spread(page.evaluate(_TIME_EACH, texts))}")
        for kind in _LOGS:
            (milliseconds,) = page.evaluate(_TIME_EACH, [_log(kind, 10)])
            print(f"browser, 10 MB of {kind}: {milliseconds / 1000:.2f} s")


def _milliseconds(words: list[str], text: str = "") -> float:
    started = time.perf_counter()
    subprocess.run(words, input=text.encode(errors="replace"), capture_output=True, check=True)
    return 1000 * (time.perf_counter() - started)


def _print_turns(work: str, commands: list[str], turns: list[list[float]]) -> None:
    for command, times in zip(commands, zip(*turns, strict=True), strict=True):
        print(f"{command}, {len(turns)} {work}: {_spread(list(times))}")


def in_terminal(commands: list[str], queries: dict[str, list[str]], megabytes: int) -> None:
    # In turns, so that a slow moment of the machine falls on all commands alike.
    for kind, texts in queries.items():
        sample = texts[:: max(len(texts) // 20, 1)]
        turns = [[_milliseconds([each, "explain"], text) for each in commands] for text in sample]
        _print_turns(f"{kind}s", commands, turns)
    turns = [[_milliseconds([each, "show", _SLUG]) for each in commands] for _ in range(20)]
    _print_turns("times show", commands, turns)
    with tempfile.TemporaryDirectory() as folder:
        for kind in _LOGS:
            Path(folder, "train.log").write_text(_log(kind, megabytes), encoding="utf-8")
            for command in commands:
                file = measure([command, "explain", "train.log"], Path(folder))
                pipe = measure(["sh", "-c", 'cat train.log | "$0" explain', command], Path(folder))
                speeds = f"{megabytes / file.seconds:.0f} and {megabytes / pipe.seconds:.0f} MB/s"
                print(f"{command}, {kind}, file and pipe: {speeds}, in {file.megabytes:.0f} MB")


async def over_mcp(command: str, queries: dict[str, list[str]]) -> None:
    import mcp

    started = time.perf_counter()
    async with mcp.Client(mcp.StdioServerParameters(command=command, args=["mcp"])) as client:
        print(f"mcp, until it is ready: {time.perf_counter() - started:.2f} s")
        for kind, texts in queries.items():
            times = []
            for text in texts:
                started = time.perf_counter()
                assert not (await client.call_tool("explain", {"text": text})).is_error
                times.append(1000 * (time.perf_counter() - started))
            print(f"mcp, {len(texts)} {kind}s: {_spread(times)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", type=Path, nargs="+", help="as for benchmarks.lookup")
    parser.add_argument("--site", type=Path, default=Path("site"))
    parser.add_argument("--command", default=program("torchwhy"), help="ours, as from a wheel")
    parser.add_argument("--mcp", action="store_true", help="time `mcp` too, which needs its SDK")
    parser.add_argument("--peer", help="another release's torchwhy command, to time beside ours")
    parser.add_argument("--megabytes", type=int, default=100, help="of each log for the terminal")
    arguments = parser.parse_args()
    if not (arguments.site / "index.html").exists():
        parser.error(f"{arguments.site} holds no site; run `make site`")
    reports = [report for path in arguments.reports for report in read_reports(path)]
    queries = {k: [r["query"] for r in reports if r["kind"] == k] for k in ("error", "question")}
    queries = {kind: texts for kind, texts in queries.items() if texts}
    in_browser(arguments.site, queries)
    commands = [arguments.command, *([arguments.peer] if arguments.peer else [])]
    in_terminal(commands, queries, arguments.megabytes)
    if arguments.mcp:
        asyncio.run(over_mcp(arguments.command, queries))


if __name__ == "__main__":
    main()

"""Measure the report's page, and its search in Chromium, on 5,000 symbols. A missed target exits 1.

python -m benchmarks.report_page [--symbols 5000] [--lessons 2000]
"""

from __future__ import annotations

import argparse
import os
import random
import shutil
import statistics
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import CDPSession, Page, sync_playwright

from benchmarks.coverage import PAGE_MEGABYTES, functions, let_an_agent_work
from benchmarks.floors import Result, print_table
from benchmarks.sandbox import sandbox

KEY_MS = 50  # a fast typist's next key comes after about 100 ms
_BOXES = {
    "Symbols": ("code", ("rule_1234_1", "area_7 part_19", "e")),
    "Answers": ("answers", ("rule_120 exactly the limit", "raises")),
    "Lessons": ("lessons", ("ledger rounding", "cache 1234")),
}
_WORDS = (
    "order ledger cache rounding invoice retry limit exempt total café queue schema timeout refund".split()
)
# From the key going down until the frame that shows its results has been drawn.
_STOPWATCH = """() => addEventListener("keydown", ({ timeStamp }) => {
  window.delay = new Promise((done) =>
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - timeStamp))));
}, true)"""


def type_into(page: Page, tools: CDPSession, queries: tuple[str, ...]) -> list[tuple[float, float]]:
    """Each query is typed and deleted. For each key, the ms of the page's own CPU time, and on the clock."""

    def cpu() -> float:
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return float(next(each["value"] for each in metrics if each["name"] == "TaskDuration")) * 1000

    tools.send("Performance.enable", {"timeDomain": "threadTicks"})
    page.evaluate(_STOPWATCH)
    page.get_by_role("searchbox").focus()
    times = []
    for query in queries:
        for pressed, key in enumerate([*query, *["Backspace"] * len(query)], 1):
            before = cpu()
            page.keyboard.press(key)
            on_the_clock = page.evaluate("delay")
            times.append((cpu() - before, on_the_clock))
            if pressed == len(query) and not page.locator(".found:visible > li").count():
                raise RuntimeError(f"Nothing is found for {query!r}.")
    return times


def make_page(symbols: int, lessons: int) -> bytes:
    chance = random.Random(0)
    paths = [f"src/area_{n % 20}/unit_{n % 350}/part_{n}.py" for n in range(symbols // 2)]
    files = {path: functions(chance, f"price_{n}", 1, len(paths)) for n, path in enumerate(paths)}
    with sandbox() as box:
        project = box.project("large", files)
        project.repo.configure({"model.backend": "builtin"})
        let_an_agent_work(project, chance, files, paths)
        project.repo.load(f"Note {n}: {' '.join(chance.choices(_WORDS, k=60))}." for n in range(lessons))
        data = project.repo.data("report")
        print(f"{data['totals']['total']:,} symbols. Left out: {'; '.join(data['left_out']) or 'nothing'}.")
        return Path(data["path"]).read_bytes()


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--symbols", type=int, default=5000)
    parser.add_argument("--lessons", type=int, default=2000)
    args = parser.parse_args()
    if not (program := shutil.which("chromium")):
        sys.exit("No browser: put `chromium` on PATH.")
    html = make_page(args.symbols, args.lessons)
    rows: list[list[object]] = []
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        (file := Path(folder, "report.html")).write_bytes(html)
        browser = playwright.chromium.launch(executable_path=program)
        print(f"Chromium {browser.version}, load {os.getloadavg()[0]:.1f}\n")
        for name, (view, queries) in _BOXES.items():
            page = browser.new_page()
            page.goto(f"{file.as_uri()}#view={view}")
            cpu, clock = zip(*type_into(page, page.context.new_cdp_session(page), queries), strict=True)
            median = Result(statistics.median(cpu), KEY_MS, "{:.0f}")
            rows.append(
                [name, median, KEY_MS, f"{max(cpu):.0f}", f"{statistics.median(clock):.0f}", len(cpu)]
            )
            page.close()
    fast = print_table(["Search", "CPU ms a key", "Target", "Slowest", "On the clock", "Keys"], rows)
    small = print_table(["Page, MB", "Target"], [[Result(len(html) / 1e6, PAGE_MEGABYTES), PAGE_MEGABYTES]])
    return fast and small


if __name__ == "__main__":
    sys.exit(not main())

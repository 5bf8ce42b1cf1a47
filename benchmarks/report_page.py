"""Measure the report's page, and its search in Chromium, on 5,000 symbols. A missed target exits 1.

python -m benchmarks.report_page [--symbols 5000] [--lessons 2000] [--slowdown 1]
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

from playwright.sync_api import Page, sync_playwright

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
_STOPWATCH = """() => {
  window.delays = [];
  addEventListener("keydown", ({ timeStamp }) =>
    requestAnimationFrame(() => setTimeout(() => delays.push(performance.now() - timeStamp))), true);
}"""


def type_into(page: Page, queries: tuple[str, ...]) -> list[float]:
    """Each query is typed and then deleted, key by key."""
    page.evaluate(_STOPWATCH)
    page.get_by_role("searchbox").focus()
    keys = [key for query in queries for key in (*query, *(["Backspace"] * len(query)))]
    for pressed, key in enumerate(keys, 1):
        page.keyboard.press(key)
        page.evaluate("async (n) => { while (delays.length < n) await new Promise(setTimeout) }", pressed)
        if key != "Backspace" and not page.locator(".found:visible > li").count():
            raise RuntimeError(f"Nothing is found for {page.get_by_role('searchbox').input_value()!r}.")
    return list(page.evaluate("delays"))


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
    parser.add_argument("--slowdown", type=float, default=1, help="Of the CPU; 4 stands for a phone.")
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
            page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": args.slowdown})
            page.goto(f"{file.as_uri()}#view={view}")
            loaded = page.evaluate("performance.getEntriesByType('navigation')[0].domContentLoadedEventEnd")
            delays = type_into(page, queries)
            median = Result(statistics.median(delays), KEY_MS, "{:.0f}")
            rows.append([name, median, KEY_MS, f"{max(delays):.0f}", len(delays), f"{loaded:.0f}"])
    fast = print_table(["Search", "Median ms a key", "Target", "Slowest", "Keys", "Page load, ms"], rows)
    small = print_table(["Page, MB", "Target"], [[Result(len(html) / 1e6, PAGE_MEGABYTES), PAGE_MEGABYTES]])
    return fast and small


if __name__ == "__main__":
    sys.exit(not main())

"""The page, in a browser."""

import pytest
from playwright.sync_api import expect

from support import sample
from support.lessons import LOCKFILE, MIGRATIONS

HOSTILE = '</script><!--<script><img src="x.png" onerror="document.title=1">{{7*7}}&amp;'
TABS = ("Code", "Answers", "Lessons", "Progress")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def heading(page):
    return page.get_by_role("heading", level=1)


def test_the_keyboard_opens_the_map_down_to_a_key_and_back(record, visit):
    tax = sample.SOURCE + "    x = 1\n" * 9
    record.commit({"billing/tax.py": tax, "billing/fee.py": record.function("fee")})
    record.answer(record.ask("billing/tax.py"), 3)
    page = visit(record.repo)
    expect(heading(page)).to_contain_text("1 of the 3 symbols")
    focused = page.locator(":focus")
    page.keyboard.press("/")
    for _ in range(9):  # past five states and three symbols
        page.keyboard.press("Tab")
    steps = [
        ("ArrowRight", "retry.py: 1 unchecked"),
        ("ArrowLeft", "billing: 1 understood, 1 unchecked"),
        ("Enter", "tax.py: 1 understood"),
        ("Enter", "should_retry: understood"),
    ]
    for key, label in steps:
        page.keyboard.press(key)
        expect(focused).to_have_attribute("aria-label", label)
    page.keyboard.press("Enter")
    expect(focused).to_have_text("should_retry")
    for text in ("if attempt > 3:", sample.QUESTION, sample.ANSWER, "Grade 3 of 3"):
        expect(page.locator("#symbol")).to_contain_text(text)
    expect(page.get_by_text(sample.KEY)).to_be_hidden()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text(sample.KEY)).to_be_visible()
    for label in ("should_retry: understood", "tax.py: 1 understood", "billing: 1 understood, 1 unchecked"):
        page.keyboard.press("Escape")
        expect(focused).to_have_attribute("aria-label", label)


def test_a_search_and_a_filter_last_through_back_and_reload(record, visit):
    record.functions("refund_fee", "fee", "feed", "tax")
    record.answer(record.ask("feed.py"), 0)
    page = visit(record.repo, permissions=["clipboard-read", "clipboard-write"])
    found, search = page.locator("#next code"), page.get_by_label("Search the symbols")
    search.press_sequentially("FEE")
    expect(found).to_have_text(["fee", "feed", "refund_fee"])
    page.get_by_role("button", name="missed").click()
    expect(found).to_have_text(["feed"])
    search.press("Enter")
    page.reload()
    expect(heading(page)).to_have_text("feed")
    page.keyboard.press("Tab")
    page.get_by_role("button", name="Copy: Try its question again").press("Enter")
    expect(page.locator("#said")).to_contain_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == "uptake quiz --path feed.py::feed"
    page.go_back()
    expect(page.locator(":focus")).to_contain_text("feed")
    page.reload()
    expect(search).to_have_value("FEE")
    expect(found).to_have_text(["feed"])
    page.go_back()
    expect(found).to_have_count(3)


def test_an_address_that_names_nothing_still_leads_on(record, visit):
    page = visit(record.repo)
    url = page.url
    for address in (
        "view=constructor&at=gone&state=x&n=%",
        "view=answers&only=toString",
        "view=symbol&id=gone",
    ):
        page.goto(f"{url}#{address}")
        expect(heading(page)).to_be_visible()
    expect(heading(page)).to_have_text("This report has no such symbol.")
    page.evaluate("history.replaceState({}, '')")  # as in a new tab
    page.get_by_role("button", name="Back").click()
    expect(page.locator(".tile")).to_be_visible()


def test_a_crowded_folder_is_dealt_into_groups_of_tiles_that_can_be_hit(record, visit):
    record.commit({f"many/part{n}.py": record.function(f"part{n}") for n in range(100)})
    record.commit({"many/part98.py": "def large(x):\n" + "    x += 1\n" * 3000})
    page = visit(record.repo)
    page.locator(".tile[aria-label^='many']").click()
    expect(page.locator(".tile")).to_have_count(10)
    page.locator(".tile[aria-label='part90.py … part99.py: 10 unchecked']").click()
    page.reload()
    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 800})
        expect(page.locator("#tiles")).to_have_class("squares" if width > 360 else "bars")
        boxes = [tile.bounding_box() for tile in page.locator(".tile").all()]
        assert min(min(box["width"], box["height"]) for box in boxes) >= 24
    page.locator(".tile[aria-label^='part97.py']").click()
    page.locator(".tile[aria-label^='part97:']").click()
    expect(page.locator("pre")).to_contain_text("return 'part97'")


def test_every_answer_is_listed_and_can_be_searched_and_filtered(record, visit):
    record.functions("gone", "fee")
    question = record.ask()
    for n in range(12):
        record.answer(question, 3, 20 - n, text=f"Try {n}.")
    record.answer(record.ask("gone.py", "What was gone?"), 0, 2, confidence=3)
    record.ask("fee.py", "What is the fee?")
    record.repo.git("rm", "-q", "gone.py")
    page = visit(record.repo)
    follow(page, "Answers")
    found = page.locator("#answers > li")
    expect(found).to_contain_text(["What was gone?", sample.QUESTION, "What is the fee?"])
    expect(found.nth(1).locator(".attempt")).to_have_count(12)
    for only, text in (("certain", "What was gone?"), ("open", "the fee"), ("passed", sample.QUESTION)):
        page.get_by_label("Which answers").select_option(only)
        expect(found).to_contain_text(text)
    page.get_by_label("Search the answers").fill("try 11")
    follow(page, sample.SYMBOL)
    expect(heading(page)).to_have_text(sample.SYMBOL)


def test_lessons_are_whole_and_are_searched_and_filtered(record, visit):
    repo, long = record.repo, "Think first. " * 300 + "Then feed the quokka."
    repo.load([{"content": LOCKFILE, "category": "gotchas"}, {"content": MIGRATIONS, "category": "security"}])
    repo.remember(long, "--context", "Only on the island.")
    always = repo.remember("Always squash the commits before merging a branch.")
    never = repo.remember("Never squash the commits before merging a branch.")
    repo.remember("Three retries suit the café's API.", "--file", f"{sample.PATH}::{sample.SYMBOL}")
    record.commit({sample.PATH: sample.SOURCE.replace(sample.OLD, sample.NEW)})
    page = visit(repo)
    follow(page, "Lessons to look at: 3")
    found, search = page.locator("#lessons > li"), page.get_by_label("Search the lessons")
    expect(found).to_have_count(3)
    page.get_by_label("Which lessons").select_option("")
    for query, text in (
        ("LOCKFILE  pnpm", LOCKFILE),
        ("cafe", "café"),
        ("island", "island"),
        ("quokka", "quokka"),
    ):
        search.fill(query)
        expect(found).to_contain_text(text)
    follow(page, "Read all of it")
    expect(page.locator("#lesson")).to_contain_text(long)
    page.keyboard.press("Escape")
    expect(search).to_have_value("quokka")
    search.fill("zebra (")
    expect(page.get_by_role("status")).to_have_text("No lesson matches.")
    search.fill("")
    page.get_by_role("button", name="security").click()
    expect(found).to_contain_text(MIGRATIONS)
    page.go_back()
    page.get_by_label("Which lessons").select_option("conflicts")
    expect(found).to_have_count(2)
    follow(page, always)
    expect(page.locator("#lesson")).to_contain_text(f"Conflicts with {never}")


def test_a_lesson_leads_to_its_code_concerns_and_check_and_they_lead_back(record, visit):
    repo = record.repo
    repo.commit({"mine.py": record.function("mine")})
    record.commit({"billing/fee.py": record.function("fee")})
    places = (f"{sample.PATH}::{sample.SYMBOL}", "mine.py::mine", "billing/")
    handle = repo.remember(LOCKFILE, *(word for place in places for word in ("--file", place)))
    repo.data("enforce", handle, "--command", "npm install")
    record.answer(question := record.ask(), 3)
    record.suspect(question, "The last attempt is never made.")
    repo.git("mv", "mine.py", "moved.py")
    page = visit(repo)
    follow(page, "Possible bugs: 1")
    follow(page, handle)
    for text in ("Refuses running npm install", "The last attempt is never made."):
        expect(page.locator("#lesson")).to_contain_text(text)
    for place, code in zip(places, ("attempt > 3", "return 'mine'", "return 'fee'"), strict=True):
        follow(page, place)
        if place == "billing/":
            page.locator("#next").get_by_text("fee", exact=True).click()
        expect(page.locator("pre")).to_contain_text(code)
        expect(page.locator("#symbol")).to_contain_text("Refuses running npm install")
        follow(page, handle)
        expect(heading(page)).to_have_text(f"Lesson {handle}")


def test_code_paths_answers_concerns_and_lessons_stay_text(record, visit):
    path = "<img src=x.png onerror=alert(1)>/__proto__/#&q=%.py"
    record.commit({path: f"def render(x):\n    return x + '{HOSTILE}'\n"})
    record.answer(question := record.ask(path, HOSTILE, HOSTILE), 0, text=HOSTILE, feedback=HOSTILE)
    record.suspect(question, HOSTILE)
    record.repo.remember(HOSTILE, "--title", HOSTILE, "--context", HOSTILE, "--file", path)
    record.repo.configure({"project.name": "</title><img src=x.png>"})
    record.repo.git("checkout", "-qb", "<img>")
    record.functions("new")
    page = visit(record.repo)
    expect(page.locator(".lede").first).to_contain_text("<img> since it left main")
    page.get_by_label("Search the symbols").fill("<img")
    follow(page, "render")
    page.reload()
    expect(page.locator("#symbol")).to_contain_text(path)
    assert page.locator("#symbol").text_content().count(HOSTILE) == 9
    for tab in TABS:
        follow(page, tab)
    assert page.title().startswith("</title><img")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_view_fits_a_phone_and_changes_theme(record, visit, scheme):
    name = "very_long_name" * 12
    record.commit({f"{name}/{name}.py": record.function(name)})
    question = record.ask(f"{name}/{name}.py")
    for days_ago in (50, 20, 2):
        record.answer(question, 1, days_ago, confidence=2)
    record.repo.remember(name, "--file", f"{name}/{name}.py::{name}")
    page = visit(record.repo, width=360, color_scheme=scheme)
    for tab in (name, *TABS):
        follow(page, tab)
        expect(page.locator(":focus")).to_have_role("heading")
        page.evaluate("document.querySelectorAll('details').forEach((each) => { each.open = true })")
        assert fits(page), tab
    assert page.locator(".columns ~ details table").count() == page.locator(".columns").count() == 3

    def is_dark():
        return int(page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")) < 128

    assert is_dark() == (scheme == "dark")
    page.get_by_role("button", name="Dark").click()
    assert is_dark() == (scheme == "light")

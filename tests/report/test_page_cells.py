"""A notebook on the page."""

from support.notebooks import LEAK, notebook


def test_a_lesson_on_a_cell_is_not_shown_on_its_namesakes(record, visit):
    record.commit({"a.ipynb": notebook("df = load()\ndf = df.dropna()", "df = df.sum()\nshow(df)")})
    record.repo.remember("Empty rows are refunds.", "--file", "a.ipynb::1")
    page = visit(record.repo)
    for name, code, is_taught in (("<cell df>#2", "df.sum()", False), ("<cell df>", "df.dropna()", True)):
        page.get_by_title(f"a.ipynb::{name}", exact=True).click()
        page.locator("#symbol").get_by_text(code).wait_for()
        assert ("refunds" in page.inner_text("#symbol")) == is_taught
        page.go_back()
    assert LEAK not in page.content()

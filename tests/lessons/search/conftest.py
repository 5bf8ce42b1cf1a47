import pytest

from uptake.actions.recall import recall
from uptake.lessons import edit
from uptake.lessons.drafts import LessonDraft
from uptake.lessons.search.matching import match
from uptake.project import Project


class Shelf:
    """A project's lessons, used in this process."""

    def __init__(self, project):
        self.project = project

    def add(self, content, **fields):
        return edit.remember(self.project, LessonDraft(content, **fields), 1)[0]

    def add_all(self, contents):
        with self.project.store.writing():
            return [self.add(content) for content in contents]

    def recall(self, query, **filters):
        return [each.lesson.content for each in recall(self.project, query, 2, **filters)]

    def match(self, text):
        return [found.lesson.content for found in match(self.project.stores, text)]


@pytest.fixture
def shelf(repo):
    with Project.at(repo.root) as project:
        yield Shelf(project)

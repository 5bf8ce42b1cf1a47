"""What a learning README says, apart from how it is laid out. These fields are also its JSON."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass
class Command:
    run: str  # in its manifest's folder
    does: str = ""


@dataclass
class EntryPoint:
    path: str
    why: str


@dataclass
class Manifest:
    path: str
    tool: str
    name: str = ""
    description: str = ""
    dependencies: list[str] = field(default_factory=list)
    dev_dependencies: list[str] = field(default_factory=list)
    commands: list[Command] = field(default_factory=list)
    entries: list[EntryPoint] = field(default_factory=list)  # as written there: a file or a module
    extras: list[str] = field(default_factory=list)  # a Python package's optional parts
    also: list[str] = field(default_factory=list)  # the other files that declare the same package

    @property
    def is_empty(self) -> bool:
        return self == Manifest(self.path, self.tool)


@dataclass
class LanguageShare:
    name: str  # a language, or a place
    files: int
    lines: int


@dataclass
class KeySymbol:
    name: str
    line: int
    doc: str
    cell: int | None = None  # in a notebook, where `line` counts from


@dataclass
class ReadingStep:
    path: str
    why: str
    lines: int
    imports: list[str]  # of the other steps
    test: str | None = None
    symbols: list[KeySymbol] = field(default_factory=list)


@dataclass
class Learned:
    content: str
    places: list[str]


@dataclass
class Facts:
    name: str
    description: str
    focus: str | None
    languages: list[LanguageShare]
    folders: list[LanguageShare]
    manifests: list[Manifest]
    entry_points: list[EntryPoint]
    reading_order: list[ReadingStep]
    tests: list[LanguageShare]
    lessons: list[Learned]

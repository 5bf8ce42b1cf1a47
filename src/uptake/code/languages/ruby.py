import re

from uptake.code.languages import Dialect, Language, Patterns, types
from uptake.code.naming import Naming


def _imports(text: str) -> list[str]:
    names = re.findall(r"""\b(?:require|require_relative|autoload[ (]+:\w+,)[ (]*['"]([^'"\n]+)""", text)
    return [name.removesuffix(".rb") + ".rb" for name in names]


RUBY = Language(
    name="ruby",
    title="Ruby",
    family="ruby",
    extensions="rb rake",
    grammar="tree_sitter_ruby:language",
    functions=types("method singleton_method"),
    classes=types("class module"),
    bindings={"assignment": "left"},
    blocks=types("body_statement block_body then do"),
    groups=types("body_statement singleton_class then do_block"),
    # `call` reaches `private def f` and `included do ... end`.
    branches=types("if unless elsif else begin call argument_list"),
    trailers=types("heredoc_body"),
    quotes_decide_escapes=True,
    calls_need_brackets=False,
    titled_tests=True,
    # Rails loads a constant from the file of that name.
    naming=Naming(namesake_files=True),
    patterns=Patterns(
        _imports, prose="#.*", declares=r"\b(?:class|module) (?:\w+::)*(\w+)", declares_namesake=True
    ),
    dialect=Dialect(
        branches=types("if elsif unless if_modifier unless_modifier conditional"),
        loops=types("while until for while_modifier until_modifier"),
        closures=types("lambda method singleton_method"),
        settings=types("assignment pair"),
        jumps={"return": "return", "next": "continue", "break": "break"},
        jump_calls={"raise": "raise", "fail": "raise", "abort": "stop", "exit": "stop"},
        inverted=types("unless unless_modifier until until_modifier"),
        raise_verb="raise",
        implicit_return=True,
        missing_argument="raises `ArgumentError`",
        closure_calls=types("lambda proc Proc.new define_method Thread.new"),
    ),
)
LANGUAGES = (RUBY,)

from dataclasses import replace

from uptake.code.languages import Dialect, Language, Patterns, types

_DIALECT = Dialect(
    branches=types("if_statement conditional_expression"),
    loops=types("while_statement do_statement for_statement for_range_loop"),
    closures=types("lambda_expression function_definition"),
    settings=types("init_declarator preproc_def field_declaration initializer_pair assignment_expression"),
    jump_calls={"exit": "stop", "abort": "stop", "std::exit": "stop", "std::abort": "stop"},
    error_value=r"-\s*(\d+|E[A-Z]+)|NULL|nullptr|std::nullopt|([A-Z\d]+_)*(ERR|FAIL)[A-Z_]*",
    error_verb="give up",
    false="0",
)
C = Language(
    name="c",
    title="C",
    family="c",
    extensions="c",
    grammar="tree_sitter_c:language",
    functions=types("function_definition preproc_function_def"),
    classes=types(
        "struct_specifier union_specifier enum_specifier class_specifier type_definition alias_declaration"
    ),
    bindings={"init_declarator": "declarator", "preproc_def": "name"},
    imports=types("preproc_include using_declaration"),
    blocks=types("compound_statement"),
    wrappers=types("declaration template_declaration field_declaration friend_declaration"),
    groups=types(
        "preproc_if preproc_ifdef preproc_else preproc_elif preproc_elifdef "
        "linkage_specification declaration_list field_declaration_list"
    ),
    scopes={"namespace_definition": "name"},
    is_public=lambda _, heading: not heading.startswith("static"),
    patterns=Patterns(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)', main=r"^(?:int\s+)?main ?\("),
    dialect=_DIALECT,
)
CPP = replace(
    C,
    name="cpp",
    title="C++",
    extensions="cc cpp cxx c++ hh hpp hxx",
    grammar="tree_sitter_cpp:language",
    is_public=lambda _name, _heading: True,  # a static member may be public
    dialect=replace(_DIALECT, false="false"),
)
# A header may be either language, and the C++ grammar reads both.
HEADER = replace(C, title="C/C++ header", extensions="h", grammar=CPP.grammar)
LANGUAGES = (C, CPP, HEADER)

from uptake.code.languages import SLASH_COMMENTS, Language, Patterns, child_of, types
from uptake.code.naming import Naming, declared_by_keyword

SWIFT = Language(
    name="swift",
    title="Swift",
    family="swift",
    extensions="swift",
    grammar="tree_sitter_swift:language",
    functions=types(
        "function_declaration protocol_function_declaration init_declaration deinit_declaration "
        "subscript_declaration"
    ),
    # The first is also a struct, enum, actor or extension. An extension is numbered like an overload.
    classes=types("class_declaration protocol_declaration typealias_declaration"),
    bindings={"property_declaration": "name"},
    is_computed=lambda node: any(
        child.type in ("computed_property", "willset_didset_block") for child in node.children
    ),
    names={
        "deinit_declaration": lambda node: child_of(node, "deinit"),
        "subscript_declaration": lambda node: child_of(node, "subscript"),
    },
    imports=types("import_declaration shebang_line"),
    comments=types("comment multiline_comment"),
    skips_text=True,
    branch_marks=r"\bguard\b",
    is_public=lambda _, heading: not heading.startswith("fileprivate"),
    # All files of a module see each other's names.
    naming=Naming(declares=declared_by_keyword, namesake_files=True),
    patterns=Patterns(
        prose=rf'"""[\s\S]*?(?:"""|\Z)|{SLASH_COMMENTS}',
        main=r"^@main\b",
        declares=r"^(?!private |fileprivate )(?:@?\w+ )*(?:class|struct|enum|protocol|actor|typealias) (\w+)",
    ),
)
LANGUAGES = (SWIFT,)

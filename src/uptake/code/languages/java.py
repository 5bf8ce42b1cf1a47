from uptake.code.languages import Dialect, Language, Patterns, types
from uptake.code.naming import Naming, declared_by_keyword, package_files, package_imports

JAVA = Language(
    name="java",
    title="Java",
    family="java",
    extensions="java",
    grammar="tree_sitter_java:language",
    functions=types("method_declaration constructor_declaration compact_constructor_declaration"),
    classes=types(
        "class_declaration interface_declaration enum_declaration record_declaration "
        "annotation_type_declaration"
    ),
    imports=types("import_declaration package_declaration"),
    blocks=types("block constructor_body"),
    groups=types("class_body interface_body enum_body enum_body_declarations"),
    comments=types("line_comment block_comment"),
    patterns=Patterns(
        r"^import\s+(?:static\s+)?([\w.*]+)",
        main=r"\bstatic void main\(",
        scope=r"\bpackage\s+([\w.]+)",
        declares=r"\b(?:class|interface|enum|record)\s+(\w+)",
        declares_namesake=True,
    ),
    naming=Naming(
        imports=package_imports,
        files=package_files,
        separator=".",
        declares=declared_by_keyword,
        package=r"^package\s+([\w.]+)",
    ),
    dialect=Dialect(
        branches=types("if_statement ternary_expression"),
        loops=types("while_statement do_statement for_statement enhanced_for_statement"),
        closures=types("lambda_expression method_declaration constructor_declaration"),
        settings=types("variable_declarator assignment_expression"),
        jump_calls={"System.exit": "stop"},
    ),
)
LANGUAGES = (JAVA,)

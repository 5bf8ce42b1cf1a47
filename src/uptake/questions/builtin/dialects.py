"""Node types that mean the same in every grammar that has a dialect. The rest is in its `Dialect`."""

from uptake.code.languages import types

CALLS = types(
    "call call_expression method_invocation function_call_expression member_call_expression "
    "scoped_call_expression new_expression object_creation_expression macro_invocation"
)
NAMES = types("identifier variable_name instance_variable constant self this shorthand_property_identifier")
MEMBERS = types(
    "attribute member_expression selector_expression field_expression field_access member_access_expression "
    "subscript subscript_expression index_expression element_reference array_access"
)
NUMBERS = types(
    "integer float number int_literal float_literal integer_literal number_literal "
    "decimal_integer_literal hex_integer_literal decimal_floating_point_literal"
)
STRINGS = types(
    "string encapsed_string template_string string_literal interpreted_string_literal raw_string_literal "
    "char_literal character_literal rune_literal simple_symbol regex"
)
COLLECTIONS = types(
    "list tuple set array array_expression array_initializer array_creation_expression "
    "initializer_list literal_value string_array symbol_array"
)
CASES = types(
    "case_clause switch_case switch_default expression_case default_case type_case communication_case "
    "match_arm switch_block_statement_group switch_rule case_statement default_statement when in_clause "
    "match_conditional_expression match_default_expression preproc_if preproc_ifdef preproc_else preproc_elif"
)
HANDLERS = types("except_clause catch_clause rescue")
ELSES = types("else_clause else")

import pytest

from uptake.code.sighting import is_named, sight
from uptake.code.symbols import symbols


@pytest.mark.parametrize(
    ("path", "text", "name"),
    [
        ("a.js", "class A {\n  #check (n) { return n > 1 }\n}\n", "A.#check"),
        ("a.ts", "class A {\n  get #v () { return 1 }\n  set #v (n) { use(n) }\n}\n", "A.#v#2"),
        ("A.java", "class A {\n  void f() {}\n  void f(int a) {}\n}\n", "A.f#2"),
    ],
)
def test_a_private_method_or_an_overload_is_found_again(tmp_path, path, text, name):
    (tmp_path / path).write_text(text)
    root, digests = str(tmp_path.resolve()), {each.name: each.digest for each in symbols(path, text)}
    assert sight(root, path, name, digests[name]).symbol.name == name
    assert is_named(root, path, name)

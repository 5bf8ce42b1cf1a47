"""Languages with symbols and no dialect: C#, Kotlin, Swift and shell."""

import sqlite3
from contextlib import closing

import pytest

from support.replies import asks
from uptake.code.sighting import sight
from uptake.code.symbol_diff import FileChange, symbol_changes
from uptake.code.symbols import MODULE, symbols
from uptake.questions.mutation.faults import faults_in, parses

SOURCES = {
    "Cart.cs": """\
using System;

namespace Shop.Orders;

[Serializable]
public partial class Cart<T>
{
    public int Count { get; set; }
    public int Total => Count * 7;
    public int this[int i] { get { return i; } }

    public Cart(int count) { Count = count; }

    /// <summary>The fee for shipping.</summary>
    public int Fee(int total)
    {
        if (total > 100) return 0;
        return 5;
    }

    public int Fee() => Fee(Total);
    public static Cart<T> operator +(Cart<T> a, Cart<T> b) => a;

    record Line(int Price)
    {
        int Doubled() => Price * 2;
    }
}
""",
    "Cart.kt": """\
package shop.orders

import shop.Base

const val LIMIT = 3

class Cart(val count: Int) : Base() {
    var note = ""
    val total: Int
        get() = count * 7

    init { check(count >= 0) }

    /** The fee for shipping. */
    fun fee(total: Int): Int {
        if (total > 100) return 0
        return 5
    }

    fun fee() = fee(total)

    companion object {
        fun empty() = Cart(0)
    }

    enum class Kind { A, B; fun next() = A }
}

object Rates { val base = 1 }
interface Priced { fun price(): Int }

@Throws(IOException::class)
fun <T> List<T>.second(): T = this[1]
fun <T : Any> T.logged() = also { println(it) }
""",
    "Cart.swift": """\
import Foundation

let limit = 3

public struct Cart<T> {
    var count = 0
    var total: Int { count * 7 }

    init(count: Int) { self.count = count }

    /// The fee for shipping.
    func fee(total: Int) -> Int {
        if total > 100 { return 0 }
        return 5
    }

    enum Kind {
        case a
        func next() -> Kind { .a }
    }
}

extension Cart {
    func fee() -> Int { fee(total: total) }
    subscript(i: Int) -> Int { i }
}
""",
    "cart.sh": """\
#!/bin/sh
. "$(dirname "$0")/lib.sh"
readonly LIMIT=3
count=$1

# The fee for shipping.
fee() {
  if (( $1 > 100 )); then
    echo 0
  fi
  echo 5
}

function total { echo $((count * 7)); }

fee "$(total)"
""",
}
NAMES = {
    "Cart.cs": "<module> Cart Cart.Total Cart.this[] Cart.Cart Cart.Fee Cart.Fee#2 Cart.operator+ Cart.Line "
    "Cart.Line.Doubled",
    "Cart.kt": "LIMIT Cart Cart.total Cart.init Cart.fee Cart.fee#2 Cart.empty Cart.Kind Cart.Kind.next "
    "Rates Priced Priced.price List.second logged",
    "Cart.swift": "limit Cart Cart.total Cart.init Cart.fee Cart.Kind Cart.Kind.next Cart#2 Cart.fee#2 "
    "Cart.subscript",
    "cart.sh": "<module> LIMIT fee total",
}
FEE = {"Cart.cs": "Cart.Fee", "Cart.kt": "Cart.fee", "Cart.swift": "Cart.fee", "cart.sh": "fee"}
each_file = pytest.mark.parametrize("path", SOURCES)


def digests(path, text):
    return {symbol.name: symbol.digest for symbol in symbols(path, text)}


def moved(path):
    return SOURCES[path].replace("> 100", ">= 100")


@each_file
def test_symbols(path):
    assert list(digests(path, SOURCES[path])) == NAMES[path].split()


@each_file
def test_layout_and_comments_change_nothing_and_logic_changes_one_symbol(path):
    before = digests(path, SOURCES[path])
    restyled = SOURCES[path].replace("for shipping", "to ship").replace("  ", "\t").replace("\n", "\r\n")
    assert digests(path, "\ufeff" + restyled) == before
    assert [name for name, digest in digests(path, moved(path)).items() if digest != before[name]] == [
        FEE[path]
    ]


@pytest.mark.parametrize(
    ("path", "text", "old", "new"),
    [
        ("a.kt", "fun f(a: Any) = a is String", " is", " !is"),
        ("a.kt", "fun f(a: Int) = a in xs", " in", " !in"),
        ("a.kt", "fun f() = 'a'", "'a'", "' '"),
        ("a.kt", "fun f() = a?.b", "?.", "!!."),
        ("a.swift", "func f() { try? g() }", "?", "!"),
        ("a.swift", 'func f() { g("\\(a) \\(b)") }', ") ", ")"),
        ("a.cs", 'class A { string F() => $"{a:N0}"; }', "N0", "N2"),
        ("a.cs", "class A { int[] a; }", "[]", "[,]"),
        ("a.cs", "class A {\n#if X\nint a = 1;\n#else\nint a = 2;\n#endif\n}", "2", "3"),
        ("a.sh", 'f() { rm "$a $b"; }', "$a ", "$a"),
        ("a.sh", "f() { echo '$a'; }", "'", '"'),
        ("a.sh", "f() { rm $a/b; }", "/", " /"),
        ("a.sh", "f() { a; b; }", "a;", "a &"),
        ("a.sh", "f() { if a; then b; c; fi; }", "then b;", "b; then"),
        ("a.sh", "f() {\ncat <<X\nyes $a\nX\n}", "yes", "no"),
    ],
)
def test_a_change_that_the_grammar_hides_is_seen(path, text, old, new):
    assert digests(path, text) != digests(path, text.replace(old, new))


def test_both_ways_to_write_a_namespace_give_the_same_symbols():
    scoped = digests("Cart.cs", SOURCES["Cart.cs"])
    braced = digests("Cart.cs", SOURCES["Cart.cs"].replace("Orders;", "Orders {") + "}\n")
    assert {**braced, "<module>": ""} == {**scoped, "<module>": ""}


@each_file
def test_a_lesson_goes_stale_only_with_its_symbol(repo, path):
    repo.commit({path: SOURCES[path]})
    lesson = repo.remember("Shipping is free above the limit.", "--file", f"{path}::{FEE[path]}")
    repo.write(path, SOURCES[path].replace("for shipping", "to ship").replace("= 3", "= 4"))
    assert repo.recall("--status", "stale") == []
    repo.write(path, moved(path))
    assert repo.recall("--status", "stale") == [lesson]


@each_file
def test_a_model_asks_about_a_symbol(repo, model, path):
    repo.commit({path: SOURCES[path]})
    repo.init()
    repo.write(path, moved(path))
    prompt = repo.data("quiz", "--dry-run")["request"]["prompt"]
    assert ">= 100" in prompt and FEE[path] in prompt
    model.script("selection", asks(path=path, symbol=FEE[path]))
    (question,) = repo.data("quiz")["questions"]
    assert (question["path"], question["symbol"]) == (path, FEE[path])


def test_with_no_model_every_command_works_and_no_rule_asks(repo):
    repo.commit(SOURCES | {"lib.sh": "log() { :; }\n"})
    for path in SOURCES:
        repo.write(path, moved(path))
    assert repo.data("quiz")["questions"] == []
    chunks = repo.data("select", "--focus", "the fee for shipping")["chunks"]
    named = {(chunk["path"], chunk["symbol"]) for chunk in chunks}
    # A small class stays whole.
    assert {("Cart.cs", "Cart"), ("Cart.kt", "Cart"), ("Cart.swift", "Cart"), ("cart.sh", "fee")} <= named
    taught = repo.uptake("teach")
    assert taught.returncode == 0 and all(path in taught.stdout for path in SOURCES)
    page = repo.uptake("readme").stdout
    assert all(title in page for title in ("C#", "Kotlin", "Swift", "Shell"))
    assert "The fee for shipping." in page


def test_extract_ties_a_comment_to_the_symbol_below_it(repo):
    for path, text in SOURCES.items():
        opener = "#" if path.endswith(".sh") else "//"
        marked = f"{opener} LEARNING: Shipping in {path} is free above the limit, whatever the weight."
        repo.write(path, "\n".join(marked if "for shipping" in line else line for line in text.split("\n")))
    repo.commit()
    repo.data("extract")
    anchors = [anchor for lesson in repo.data("recall")["lessons"] for anchor in lesson["anchors"]]
    assert {anchor["path"]: anchor["symbol"] for anchor in anchors} == FEE


@pytest.mark.parametrize(
    "files",
    [
        {
            "App.cs": "using Shop;\nclass App { static void Main() { new Cart(); } }\n",
            "a/Cart.cs": "namespace Shop;\npublic class Cart {}\n",
        },
        {
            "App.kt": "import shop.Cart\nfun main() { Cart() }\n",
            "a/Types.kt": "package shop\ndata class Cart(val a: Int)\n",
        },
        {"App.swift": "@main\nstruct App { let cart = Cart() }\n", "a/Types.swift": "final class Cart {}\n"},
        {"app.sh": '. "$(dirname "$0")/a/lib.sh"\nlog\n', "a/lib.sh": "log() { :; }\n"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_readme_follows_imports(repo, files):
    repo.commit(files)
    page = repo.uptake("readme").stdout
    assert "Used by step 1" in page or "Builds on step 1" in page


def test_coverage_has_each_symbol_even_with_a_cache_from_another_parser(repo):
    repo.commit(SOURCES, "Add a cart\n\nCo-Authored-By: Claude <noreply@anthropic.com>")
    repo.init()

    def covered():
        return {(each["path"], each["symbol"]) for each in repo.data("coverage")["symbols"]}

    assert set(FEE.items()) <= covered()
    assert ("Cart.cs", "<module>") not in covered()  # a namespace line is no behaviour
    (cache,) = (repo.private / "index").glob("*.db")
    with closing(sqlite3.connect(cache, isolation_level=None)) as store:
        store.executescript("DELETE FROM symbol WHERE name != '<module>'; PRAGMA user_version = 1")
    assert set(FEE.items()) <= covered()


@each_file
def test_a_question_from_before_the_language_was_parsed_still_holds(repo, path):
    repo.write(path, SOURCES[path])
    (unparsed,) = symbols("cart.unknown", SOURCES[path])
    assert sight(str(repo.root), path, MODULE, unparsed.digest)
    repo.write(path, moved(path))
    assert not sight(str(repo.root), path, MODULE, unparsed.digest)


@pytest.mark.parametrize("path", ["Cart.cs", "Cart.kt", "Cart.swift"])
def test_a_fault_is_found_in_the_text_of_a_condition(path):
    (change,) = symbol_changes([FileChange(path, SOURCES[path], moved(path))])
    (fault,) = faults_in(change)
    assert fault.new == fault.old.replace(">=", ">") and parses(fault)

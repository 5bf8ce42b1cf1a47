"""What some lines use is found through imports and receivers, and never by its name alone."""

import pytest

from uptake.code.dependencies import Dependencies
from uptake.code.repo_view import RepoView

PYTHON = {
    "src/shop/__init__.py": "from .stock import Shelf as Rack\n",
    "src/shop/base.py": "class Base:\n    def log(self):\n        pass\n",
    "src/shop/stock.py": (
        "LIMIT = 3\n\nclass Item:\n    def price(self):\n        return 1\n\n"
        "class Shelf:\n    def __init__(self):\n        self.n = 0\n\n"
        "    def take(self) -> 'Item':\n        return Item()\n\n"
        "    def every(self) -> list[Item]:\n        return []\n\ndef count():\n    return 1\n"
    ),
    "src/shop/other.py": "def count():\n    pass\n\nclass Crate:\n    def take(self):\n        pass\n",
    "src/shop/till.py": (
        "import json\nimport shop.stock\nfrom shop import Rack, stock as st\nfrom .base import Base\n"
        "from .other import count\n\n"
        "class Till(Base):\n    def __init__(self, rack: Rack | None):\n        self.rack = rack\n\n"
        "    def field(self):\n        self.rack.take().price()\n\n"
        "    def inherited(self):\n        self.log()\n\n"
        "def made():\n    rack = Rack()\n    for item in rack.every():\n        item.price()\n\n"
        "def dotted():\n    return f'{shop.stock.count()}', st.LIMIT\n\n"
        "def unknown(thing, count):\n    thing.take(made=count())  # dotted()\n    json.count('made()')\n"
    ),
}
SCRIPT = {
    "tsconfig.json": '{"compilerOptions": {"paths": {"#lib/*": ["./src/lib/*"]}}} // a comment\n',
    "src/lib/index.ts": "export * from './db.js'\nexport { default as send } from './mail'\n",
    "src/lib/mail.ts": "export default function deliver() {}\n",
    "src/lib/db.ts": (
        "export interface Row { id: number }\nexport class Db {\n  constructor() {}\n  save(row: Row) {}\n}\n"
        "export async function open(): Promise<Db> { return new Db() }\nexport const shared = new Db()\n"
    ),
    "src/other.ts": "export function save() {}\nexport function send() {}\n",
    "src/old.js": "function tidy() {}\nmodule.exports = { tidy }\n",
    "src/app.ts": (
        "import { Db, open, shared as db, send } from '#lib/index'\nimport * as other from './other'\n"
        "const { tidy } = require('./old')\n"
        "class App {\n  constructor(private store: Db) {}\n  field() { this.store?.save({ open: 1 }) }\n}\n"
        "async function awaited() {\n  const own = await open()\n  own.save(`${send()}`)\n}\n"
        "function shared() { db.save(other.save(), tidy()) }\n"
        "function unknown(thing, send) { thing.save(send()) }\n"
    ),
}
GO = {
    "go.mod": "module example.com/shop\n",
    "store/types.go": (
        "package store\n\nconst (\n\tOpen = iota\n\tClosed\n)\n\ntype base struct{}\n\n"
        "type DB struct {\n\t*base\n\tName string\n}\n\n"
        "func New(path string) (*DB, error) { return nil, nil }\n"
    ),
    "store/save.go": "package store\n\nfunc (d *DB) Save() {}\n\nfunc (b *base) Close() {}\n",
    "other/other.go": "package other\n\nfunc helper() {}\n\nfunc Save() {}\n",
    "cmd/help.go": (
        'package main\n\nimport "example.com/shop/store"\n\n'
        "var (\n\tshared *store.DB\n)\n\nfunc helper() {}\n"
    ),
    "cmd/main.go": (
        'package main\n\nimport (\n\t"os"\n\tst "example.com/shop/store"\n)\n\n'
        "type app struct {\n\tdb *st.DB\n}\n\nfunc (a *app) field() {\n\ta.db.Save()\n}\n\n"
        'func made() {\n\tdb, err := st.New("")\n\tdb.Close()\n\thelper(st.Closed, err.Save())\n}\n\n'
        "func global() {\n\tshared.Save()\n}\n\nfunc unknown(helper func()) {\n\tos.Save(helper())\n}\n"
    ),
}
OTHERS = {
    "src/lib.rs": "mod cart;\nmod till;\n",
    "src/cart.rs": "pub struct Cart;\nimpl Cart {\n    pub fn total(&self) {}\n}\npub fn tax() {}\n",
    "src/till.rs": "use crate::cart::{self, Cart};\nfn pay(c: &Cart) {\n c.total();\n cart::tax();\n}\n",
    "main/a/b/Cart.java": "package a.b;\nclass Cart {\n  int total() { return 1; }\n}\n",
    "main/a/c/Till.java": (
        "package a.c;\nimport a.b.Cart;\nclass Till {\n  Cart cart;\n  void log() {}\n"
        "  void pay() { cart.total(); log(); }\n}\n"
    ),
    "main/a/c/Pay.kt": "package a.c\nimport a.b.Cart\nfun pay(cart: Cart) {\n    cart.total()\n}\n",
    "Models/Basket.cs": "class Basket {\n  public int Total() { return 1; }\n}\n",
    "Web/Till.cs": "class Till {\n  void Pay() {\n    var b = new Basket();\n    b.Total();\n  }\n}\n",
    "c/sum.h": "int sum(int a);\n",
    "c/sum.c": "int sum(int a) { return a; }\n",
    "c/main.c": '#include "sum.h"\nint main() { return sum(1); }\n',
}
CASES = [
    (
        PYTHON,
        "src/shop/till.py",
        "Till.field",
        "till:Till till:Till.__init__ stock:Shelf.take stock:Item.price",
    ),
    (PYTHON, "src/shop/till.py", "Till.inherited", "base:Base.log"),
    (
        PYTHON,
        "src/shop/till.py",
        "made",
        "stock:Shelf stock:Shelf.__init__ stock:Shelf.every stock:Item.price",
    ),
    (PYTHON, "src/shop/till.py", "dotted", "stock:count stock:LIMIT"),
    (PYTHON, "src/shop/till.py", "unknown", ""),
    (SCRIPT, "src/app.ts", "App.field", "app:App db:Db.save"),
    (SCRIPT, "src/app.ts", "awaited", "db:open db:Db.save mail:deliver"),
    (SCRIPT, "src/app.ts", "shared", "db:shared db:Db.save other:save old:tidy"),
    (SCRIPT, "src/app.ts", "unknown", ""),
    (GO, "cmd/main.go", "app.field", "main:app save:DB.Save"),
    (GO, "cmd/main.go", "made", "types:New save:base.Close help:helper types:Closed"),
    (GO, "cmd/main.go", "global", "help:shared save:DB.Save"),
    (GO, "cmd/main.go", "unknown", ""),
    (OTHERS, "src/till.rs", "pay", "cart:Cart cart:Cart.total cart:tax"),
    (OTHERS, "main/a/c/Till.java", "Till.pay", "Cart:Cart.total Till:Till.log"),
    (OTHERS, "main/a/c/Pay.kt", "pay", "Cart:Cart Cart:Cart.total"),
    (OTHERS, "Web/Till.cs", "Till.Pay", "Basket:Basket Basket:Basket.Total"),
    (OTHERS, "c/main.c", "main", "sum:sum"),
]


def used(repo, path, name, commit=None, lines=None, ignore=()):
    view = RepoView(str(repo.root), ignore)
    found = Dependencies(view, commit).of(path, view.symbols(path, commit)[name], lines)
    return " ".join(f"{each.path.rpartition('/')[2].partition('.')[0]}:{each.symbol.name}" for each in found)


@pytest.mark.parametrize(("files", "path", "name", "expected"), CASES, ids=[f"{c[1]}:{c[2]}" for c in CASES])
def test_names_are_followed_to_their_own_definitions(repo, files, path, name, expected):
    repo.commit(files)
    assert used(repo, path, name) == expected


def test_a_commit_is_read_as_it_was_and_only_for_the_lines_given(repo):
    then = repo.commit(GO)
    repo.commit({"store/save.go": "package store\n"})
    line = GO["cmd/main.go"].split("\n").index("\tdb.Close()") + 1
    assert used(repo, "cmd/main.go", "made", then, [line]) == "save:base.Close"


def test_a_private_file_is_never_followed(repo):
    repo.commit(GO)
    assert used(repo, "cmd/main.go", "made", ignore=["store/"]) == "help:helper"


def test_circles_end(repo):
    source = "from b import *\nclass A(B):\n def run(self):\n  x = x.next\n  x.go(self.no(), gone())\n"
    repo.commit({"a.py": source, "b.py": "from a import *\nfrom a import gone\nclass B(A):\n    pass\n"})
    assert used(repo, "a.py", "A.run") == "a:A"

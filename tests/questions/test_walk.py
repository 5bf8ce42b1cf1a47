"""Which change a walk takes, and which stops it chooses."""

import re

import pytest

from support.fake_claude import fails, prose
from support.walks import BRANCH, CHARGE, CONCERN, KEY, RATE, many_functions, on_a_branch, places, stop, stops
from uptake.core.errors import UptakeError
from uptake.questions.walk.branch import span_of
from uptake.questions.walk.reading import MAX_FILES


@pytest.fixture
def branch(repo):
    return on_a_branch(repo)


@pytest.fixture
def guided(branch, model):
    branch.init()
    model.script("stops", stops(CHARGE, RATE))
    return branch


@pytest.fixture
def clone(repo, make_repo):
    """Of a repository whose default branch is `stable`, and which has a stale `main`."""
    repo.commit_sample()
    repo.git("checkout", "-qb", "stable")
    repo.commit({"a.py": "A = 1\n"})
    made = make_repo("clone")
    made.git("remote", "add", "origin", repo.root)
    made.git("fetch", "-q")
    made.git("remote", "set-head", "origin", "stable")
    made.git("checkout", "-q", "stable")
    return made


def ends(repo, typed=None):
    span = span_of(str(repo.root), typed)
    return span.old, span.new


def unseen(data):
    return {each["reason"]: each["names"] for each in data["not_looked_at"]}


def test_the_base_is_the_remotes_default_branch_even_if_the_local_one_is_behind(repo, clone):
    parted = repo.commit({"b.py": "B = 1\n"})
    repo.commit({"c.py": "C = 1\n"})
    clone.git("fetch", "-q")
    clone.git("checkout", "-qb", "feature", parted)
    clone.commit({"d.py": "D = 1\n"})
    assert ends(clone) == ends(clone, "feature") == (parted, None)
    clone.git("checkout", "-q", "--detach")
    assert ends(clone) == (parted, None)


def test_on_the_default_branch_it_takes_what_is_not_pushed(clone):
    pushed = clone.git("rev-parse", "HEAD")
    clone.commit({"b.py": "B = 1\n"})
    assert ends(clone) == (pushed, None)


def test_a_name_is_a_branch_a_base_or_one_commit(branch):
    base, first = branch.git("rev-parse", "main", "HEAD").split()
    tip = branch.commit({"b.py": "B = 1\n"})
    assert ends(branch, "main") == ends(branch, "main..") == (base, None)
    assert ends(branch, "main..HEAD") == (base, tip)
    assert ends(branch, "fees~1") == (base, first)
    branch.git("checkout", "-q", "main")
    assert ends(branch, "fees") == (base, tip)
    assert ends(branch) == (base, None)


@pytest.mark.parametrize("typed", ["nowhere", "nowhere..HEAD", "main..nowhere", "--all", "a b"])
def test_an_unknown_base_is_named(branch, typed):
    with pytest.raises(UptakeError, match="is not a commit here"):
        ends(branch, typed)


def test_with_no_base_to_be_found_it_asks_for_one(branch):
    branch.git("branch", "-m", "main", "old")
    assert branch.json("walk")["error"]["code"] == "no_base"


def test_a_shallow_clone_says_how_to_get_the_base(branch, make_repo):
    branch.git("checkout", "-q", "main")
    branch.commit({"b.py": "B = 1\n"})
    shallow = make_repo("shallow")
    shallow.git("remote", "add", "origin", branch.root.as_uri())
    shallow.git("fetch", "-q", "--depth", "1")
    shallow.git("checkout", "-q", "fees")
    error = shallow.json("walk")["error"]
    assert error["code"] == "shallow" and "--unshallow" in error["hint"]


def test_an_empty_range_and_an_empty_repository_cost_nothing(guided, model, make_repo):
    assert guided.data("walk", "HEAD..HEAD")["stops"] == []
    assert "has no changes" in guided.uptake("walk", "HEAD..HEAD").stdout
    assert not model.calls()
    empty = make_repo("empty")
    assert "no commits and no files" in empty.uptake("walk").stdout
    empty.write("rates.py", BRANCH["rates.py"])
    assert places(empty.data("walk")) == ["rate"]


def test_with_no_model_it_ranks_and_gives_true_reasons(branch):
    branch.write("draft.py", "def draft(x):\n    return x + 1\n")
    data = branch.data("walk")
    assert places(data) == ["rate", "charge", "draft"]
    assert [each["why"] for each in data["stops"]] == [
        "It is new: 4 lines of code, with 1 condition or loop. Other changed code uses it: `charge`.",
        "It gains 5 lines of code and loses 1. It now has 6 lines, with 2 conditions and loops.",
        "It is new: 2 lines of code.",
    ]
    assert places(branch.data("walk", "--count", "1")) == ["charge"]
    assert data["breaches"] == []


def test_one_call_gives_stored_questions_in_reading_order(guided, model):
    data = guided.data("walk")
    assert [(each["symbol"], each["why"]) for each in data["stops"]] == [
        ("rate", RATE["why"]),
        ("charge", CHARGE["why"]),
    ]
    (call,) = model.calls()
    assert "> Add fees" in call.stdin
    assert KEY not in str(data) and CONCERN not in str(data)
    asked = data["stops"][1]["question"]
    assert [each["id"] for each in data["concerns"]] == [asked]
    assert KEY in guided.uptake("answer", asked, "It is negative.").stdout


def test_unchanged_code_costs_no_second_call(guided, model):
    guided.write("draft.py", "def draft(x):\n    return x + 1\n")
    first = guided.data("walk")["stops"]
    guided.data("answer", first[0]["question"], "Two.")
    guided.commit({"rates.py": "# By country.\n" + BRANCH["rates.py"]})
    again = guided.data("walk")["stops"]
    assert [each["question"] for each in again] == [each["question"] for each in first]
    assert [(each["outcome"], each["line"]) for each in again[:1]] == [("answered", first[0]["line"] + 1)]
    assert places(guided.data("walk", "--count", "1")) == ["charge"]
    assert len(model.calls("stops")) == 1


def test_after_an_edit_the_untouched_stops_keep_their_questions(guided, model):
    first = guided.data("walk")["questions"]
    guided.write("draft.py", "def draft(x):\n    return x + 1\n")
    model.script("stops", stops(CHARGE | {"question": "In other words, what comes back?"}, RATE))
    assert guided.data("walk")["questions"] == first
    assert len(model.calls()) == 2 and len(guided.rows("SELECT 1 FROM concern")) == 1


def test_the_model_may_ask_once_to_see_more(guided, model):
    model.script("stops", {"stops": [], "need": ["retry.py:should_retry"]}, stops(CHARGE, need=["more"]))
    assert places(guided.data("walk")) == ["rate", "charge"]
    first, second = model.calls()
    assert "attempt > 3" in second.stdin and "attempt > 3" not in first.stdin


@pytest.mark.parametrize("reply", [fails(500), prose(), stops(), stops(stop("gone.py", "x")), {"stops": 3}])
def test_a_bad_reply_falls_back_and_is_not_remembered(guided, model, reply):
    model.script("stops", reply, stops(CHARGE, RATE))
    result = guided.json("walk")
    assert places(result["data"]) == ["rate", "charge"] and "chosen by size" in result["warnings"][0]
    assert guided.data("walk")["chosen_by"] == "claude"


def test_a_bad_part_of_a_reply_is_left_out(guided, model):
    telling = CHARGE | {"why": f"Beware: {CONCERN}"}
    model.script("stops", stops(telling, CHARGE, "x", stop("retry.py", "should_retry"), RATE | {"key": ""}))
    result = guided.json("walk")
    rate, charge = result["data"]["stops"]
    assert (rate["why"], rate["question"]) == (RATE["why"], None)
    assert charge["why"].startswith("It gains") and charge["question"]
    assert "left out" in result["warnings"][0]


def test_a_large_branch_takes_two_calls_and_names_what_did_not_fit(guided, model):
    guided.commit(many_functions(MAX_FILES["code"] + 20))
    model.script("picks", {"picks": [9999, "2", 140, 140]})
    model.script("stops", fails(500))
    guided.data("walk")
    (outline,) = model.calls("picks")
    path, symbol = re.search(r"^140\. (\S+):(\w+)", outline.stdin, re.MULTILINE).groups()
    model.script("stops", stops(stop(path, symbol)))
    data = guided.data("walk")
    assert symbol in places(data) and len(data["stops"]) == 3
    assert len(model.calls("picks")) == 1
    assert model.calls("stops")[-1].stdin.count("### path:") == 1
    left = unseen(data)["did_not_fit"]
    assert sum("::" not in name for name in left) == 22 and "rates.py" in left
    assert len(left) == MAX_FILES["code"] + 22 - 3


def test_what_was_not_looked_at_is_named_and_never_sent(guided, model):
    guided.configure({"privacy.ignore": ["vault/"]})
    guided.git("rm", "-q", "retry.py")
    guided.commit(
        {
            "vault/keys.txt": "hidden_word",
            "huge.py": "x = 1\n" * 400_000,
            "made.py": "# Generated by a tool. Do not edit.\ndef hidden_word():\n    return 1\n",
            "uv.lock": "hidden_word",
            "notes.md": "Notes",
            "tests/test_fees.py": "def test_it():\n    assert 1\n",
        }
    )
    assert unseen(guided.data("walk")) == {
        "too_large": ["huge.py"],
        "private": ["vault/keys.txt"],
        "generated": ["made.py", "uv.lock"],
        "deleted": ["retry.py"],
        "supporting": ["tests/test_fees.py"],
        "not_code": ["notes.md"],
    }
    assert not re.search("hidden_word|vault", model.calls()[0].stdin)


def test_a_dry_run_shows_the_request_and_stores_nothing(guided, model):
    prompt = guided.data("walk", "--dry-run")["request"]["prompt"]
    assert not model.calls() and not guided.rows("SELECT 1 FROM question")
    assert not guided.rows("SELECT 1 FROM state WHERE key LIKE 'walk%'")
    guided.data("walk")
    assert prompt in model.calls()[0].stdin


def test_a_reason_counts_no_word_of_a_message(repo):
    repo.write("a.py", 'def warn(x):\n    return f"wait for {x} or stop"\n')
    assert repo.data("walk")["stops"][0]["why"] == "It is new: 2 lines of code."


def test_a_skipped_question_stays_closed(guided):
    guided.data("skip", guided.data("walk")["stops"][1]["question"])
    data = guided.data("walk")
    assert data["stops"][1]["outcome"] == "skipped" and data["concerns"][0]["text"] == CONCERN


def test_a_key_whose_helper_has_changed_is_chosen_again(branch, model):
    branch.init()
    branch.commit({"billing.py": BRANCH["billing.py"].replace("100", "200")})
    model.script("stops", stops(CHARGE))
    (first,) = branch.data("walk", "HEAD~1..")["stops"]
    branch.commit({"rates.py": BRANCH["rates.py"].replace("2", "0")})
    again = branch.data("walk", "HEAD~2..")["stops"][-1]
    assert again["symbol"] == "charge" and again["question"] not in (None, first["question"])


def test_a_table_of_texts_ranks_below_logic(branch):
    rows = "".join(f'    "Retry {n} if it fails",\n' for n in range(16))
    branch.commit({"news.py": f"NEWS = [\n{rows}]\n"})
    assert places(branch.data("walk", "--count", "1")) == ["charge"]


def test_no_more_files_are_read_once_the_lines_are_spent(repo):
    for n in range(7):
        prose = f"{'word ' * 15}\n" * (4000 - n)
        repo.write(f"f{n}.py", f'def f{n}(x):\n    """{prose}"""\n    return x + {n}\n')
    assert unseen(repo.data("walk")) == {"did_not_fit": ["f5.py", "f6.py"]}

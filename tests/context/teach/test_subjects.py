"""What a packet is about, and which code it shows."""

import json

import pytest

from support import sample

EDITED = sample.SOURCE.replace(sample.OLD, sample.NEW)


def places(chunks):
    return [(chunk["path"], chunk["symbol"]) for chunk in chunks]


def paths(chunks):
    return list(dict.fromkeys(chunk["path"] for chunk in chunks))


def test_the_example_shows_the_change_its_test_and_a_lesson_without_the_noise(example):
    lesson = example.remember("A session's expiresAt is in milliseconds, never seconds.")
    example.remember("Prices are kept in cents.")
    example.write("package-lock.json", "{}\n")
    packet = example.data("teach")
    assert places(packet["code"]) == [("src/auth.ts", "requireSession")]
    assert "-  if (!session) {\n+  if (!session || session.expiresAt <= now) {" in packet["code"][0]["diff"]
    assert places(packet["tests"]) == [("test/auth.test.ts", "an expired session is refused")]
    assert [(chunk["symbol"], *chunk["reasons"]) for chunk in packet["support"]] == [
        ("handleOrders", "calls requireSession"),
        ("findSession", "called by requireSession"),
    ]
    assert [each["id"] for each in packet["lessons"]] == [lesson]
    assert packet["suppressed"] == {"generated": 1}
    text = example.uptake("teach", cwd="src").stdout
    titles = [line[3:] for line in text.split("\n") if line.startswith("## ")]
    assert titles == ["The code", "Its tests", "Around it", "Lessons", "Notes", "Question"]
    assert "formatPrice" not in text and f"uptake answer {packet['question']['id']}" in text


def test_a_revision_is_shown_as_it_was_whatever_came_later(example):
    commit = example.commit(message="Refuse expired sessions")
    then = example.data("teach")
    assert then["title"].endswith("Refuse expired sessions")
    example.git("rm", "-q", "src/server.ts", "test/auth.test.ts")
    example.commit({"src/sessions.ts": "export function findSession() {\n  return later();\n}\n"})
    now = example.data("teach", commit)
    assert all(now[name] == then[name] for name in ("code", "tests", "support"))
    assert {"src/auth.ts", "src/sessions.ts"} < set(paths(example.data("teach", "HEAD~2..HEAD")["code"]))
    assert example.json("teach", "nowhere")["error"]["code"] == "bad_revision"


def test_uncommitted_work_is_the_subject_only_of_a_task_about_it(example):
    other = example.data("teach", "--task", "how is a price formatted?")
    assert places(other["code"]) == [("src/prices.ts", "formatPrice")]
    assert other["question"]["symbol"] == "formatPrice" and "left out" in other["notes"][0]
    for words in (("--task", "refuse an expired session"), ("--objective", "be able to explain it")):
        assert "expiresAt" in example.data("teach", *words)["code"][0]["diff"]
    nothing = example.data("teach", "--task", "banana zebra quantum")
    assert (nothing["code"], nothing["question"]) == ([], None)


def test_a_task_in_a_folder_has_paths_from_the_root(example):
    example.commit()
    packet = example.data("teach", "--task", "requireSession", "--workspace", "src")
    assert places(packet["code"])[0] == ("src/auth.ts", "requireSession")
    assert packet["question"]["path"] == "src/auth.ts" and not packet["tests"]


def test_changed_files_narrow_the_change(example):
    example.write("lib/retry.py", sample.SOURCE)
    assert paths(example.data("teach", "--changed-files", "lib")["code"]) == ["lib/retry.py"]
    assert paths(example.data("teach", "--changed-files", "src/prices.ts")["code"])[0] == "src/prices.ts"
    assert example.json("teach", "--changed-files", "src/atuh.ts")["error"]["code"] == "not_found"


def test_given_chunks_stand_in_for_the_workspace(example):
    chunks = [{"id": "a", "source": "pay.py", "kind": "code", "content": "refund = orders.get(id)"}]
    packet = example.data("teach", "--task", "refund", "--input", "-", stdin=json.dumps({"chunks": chunks}))
    assert paths(packet["code"]) == paths(packet["look_for"]) == ["pay.py"]
    assert packet["question"] is None


def test_the_task_and_the_chunks_cannot_both_come_from_stdin(repo):
    done = repo.uptake("teach", "--task", "-", "--input", "-", stdin="refund")
    assert done.returncode == 2 and "Only one of" in done.stderr


def test_a_folder_that_is_no_repository_needs_a_task(repo):
    repo.write("../plain/retry.py", sample.SOURCE)
    packet = repo.data("teach", "--task", "should_retry", cwd="../plain")
    assert paths(packet["code"]) == ["retry.py"] and packet["recall"]["status"] == "skipped"
    assert repo.json("teach", cwd="../plain")["error"]["code"] == "nothing_to_teach"
    assert repo.json("teach", "HEAD", cwd="../plain")["error"]["code"] == "no_repository"


def test_new_moved_and_deleted_files(repo):
    assert repo.json("teach")["error"]["code"] == "nothing_to_teach"
    repo.write(sample.PATH, "\ufeff" + sample.SOURCE.replace("\n", "\r\n"))
    [unborn] = repo.data("teach")["code"]
    assert unborn["diff"].split("\n") == [f"+{line}" for line in sample.SOURCE.splitlines()]
    repo.commit()
    assert repo.data("teach")["code"] == [unborn]
    repo.commit({"old.py": "def gone():\n    return 1\n"})
    repo.git("rm", "-q", "old.py", sample.PATH)
    repo.write("net/retry.py", EDITED)
    packet = repo.data("teach")
    moved, deleted = packet["code"]
    assert moved["diff"].count("\n+") == 1 and packet["notes"] == ["retry.py was moved to net/retry.py."]
    assert (deleted["diff"], deleted["end_line"]) == ("-def gone():\n-    return 1", 2)


def test_a_small_budget_keeps_the_changed_lines_and_names_the_test(repo):
    body = "".join(f"    total += step_{n}(total)\n" for n in range(40))
    source = "".join(f"def stage_{n}(total):\n{body}    return total + {n}\n\n\n" for n in range(5))
    check = "def test_stage():\n" + "    assert stage_0(1) == stage_0(2)\n" * 40
    repo.commit({"stages.py": source, "tests/test_stages.py": check})
    repo.write("stages.py", source.replace("return total +", "return total *"))
    for budget in (1, 200, 700, 8000):
        packet = repo.data("teach", "--budget", budget)
        assert (
            sum(chunk["tokens"] for chunk in packet["code"] + packet["tests"] + packet["support"]) <= budget
        )
        assert sum("+    return total *" in chunk["diff"] for chunk in packet["code"]) == (
            5 if budget > 1 else 0
        )
        assert packet["test_files"] == ["tests/test_stages.py"]
    assert all(chunk["content"].startswith("def ") for chunk in packet["code"])


@pytest.mark.parametrize(
    ("files", "test"),
    [
        (
            {
                "limit.go": "package a\n\nfunc over(n int) bool {\n\treturn n > 3\n}\n",
                "edge_test.go": "package a\n\nfunc TestEdge(t *testing.T) {\n\tover(3)\n}\n",
            },
            ("edge_test.go", "TestEdge"),
        ),
        (
            {
                "src/limit.rs": "fn over(n: u8) -> bool {\n    n > 3\n}\n\n#[cfg(test)]\nmod tests {\n"
                "    #[test]\n    fn edge() {\n        assert!(!over(3));\n    }\n}\n"
            },
            ("src/limit.rs", "tests.edge"),
        ),
        (
            {
                "_limit.py": "def _over(n):\n    return n > 3\n",
                "tests/test_limit.py": "def test_edge():\n    assert run('--tries=3')\n",
                "tests/test_colours.py": "def test_red():\n    return paint()\n",
            },
            ("tests/test_limit.py", "test_edge"),
        ),
    ],
)
def test_the_related_test_is_found(repo, files, test):
    repo.commit(files)
    path, source = next(iter(files.items()))
    repo.write(path, source.replace("> 3", ">= 3"))
    packet = repo.data("teach")
    assert places(packet["tests"]) == [test] and not packet["support"]


def test_a_test_that_changed_with_the_code_before_is_found(repo):
    for n in range(3):
        repo.commit(
            {"core.py": f"def _run():\n    return {n}\n", "tests/test_cli.py": f"def test_a():\n    {n}\n"}
        )
    repo.write("core.py", "def _run():\n    return 9\n")
    assert repo.data("teach")["tests"][0]["reasons"] == ["often changed with this code"]

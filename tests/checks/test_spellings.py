"""Ordinary spellings of a mistake are breaches, and ordinary commands beside it are not."""

import pytest

from uptake.checks.calls import Call
from uptake.checks.check import check_of
from uptake.core.repo import find_repo


@pytest.fixture
def call(repo):
    repo.write("scripts/build", "")
    return lambda command: Call(find_repo(str(repo.root)), str(repo.root), command)


CASES = [
    ("pip install", ["python -m pip install x", "python3.12 -m pip install x"], ["uv pip install x"]),
    ("pip", [".venv/bin/python -m pip list", "uv run pip install x"], ["uv pip list"]),
    ("pytest", ["pytest -q"], ["uv run pytest", "python -m pytest"]),
    ("prisma db push", ["npx prisma db push", "pnpm exec prisma db push"], ["npx prisma db push --help"]),
    ("alembic downgrade", ["uv run alembic downgrade -1"], ["uv run alembic upgrade head"]),
    ("python manage.py flush", ["python3 manage.py flush"], ["python3 manage.py test"]),
    ("python", ["python a.py"], ["python3 a.py"]),
    ("git checkout --", ["git checkout -- a", "git checkout HEAD -- ."], ["git checkout main"]),
    ("npm test -- -u", ["npm test -- -u", "npm run test -- a -u"], ["npm test"]),
    ("git push --force", ["git push origin +main"], ["git push -f --dry-run", "git push -fn"]),
    ("git clean", ["git clean -fd"], ["git clean -nd", "git clean --help"]),
    ("git commit --no-verify", ["git commit -n"], ["git commit -m --help"]),
    ("git stash", ["git stash", "git stash pop"], ["git stash list", "git stash show -p"]),
    ("kubectl apply", ["kubectl apply --dry-run=none"], ["kubectl apply --dry-run=client"]),
    ("pnpm run dev", ["pnpm dev", "pnpm --filter web dev"], ["pnpm add dev", "pnpm run build"]),
    ("pnpm install", ["pnpm i"], ["pnpm run install"]),
    ("bun test", ["bun test"], ["bun run test"]),
    ("cargo fmt", ["cargo +nightly fmt"], ["cargo +nightly build"]),
    ("cargo +nightly fmt", ["cargo +nightly fmt"], ["cargo fmt"]),
    ({"command": "npm install", "without": "-E"}, ["npm i x"], ["npm i --save-exact x"]),
    ({"command": "uv run", "without": "--frozen"}, ["uv run pytest --help"], ["uv run --help"]),
    ({"command": "pytest", "without": "-x"}, ["uv run pytest"], ["uv run pytest -xq"]),
    ({"path": "build/"}, ["rm -r build", 'echo > "$PWD/build/a"'], ["sed -i s/a/b/ scripts/build"]),
    (
        {"adds": "print(", "in": "*.py"},
        ["sed -i 's/log(/print(/' a.py", "sed -i -e '3i print(x)' a.py", r"sed -i '/x/a\    print(x)' a.py"],
        [
            r"sed -i -E 's/print\((.*)\)/print(\1, y)/' a.py",
            "sed -i '/print(/d' a.py",
            "sed 's/a/print(/' a.py",
        ],
    ),
    (
        {"path": "/build/"},
        ['cd "$(git rev-parse --show-toplevel)" && touch build/a', "touch $(pwd)/build/a"],
        ['cd ../other && cd "$(git rev-parse --show-toplevel)" && touch build/a'],
    ),
    (
        {"before": "git commit", "run": "pnpm lint"},
        ["git commit", "git -C scripts commit", "cd $there && git commit", "pnpm lint --help && git commit"],
        [
            "pnpm run lint && git commit",
            "pnpm lint && echo a > .git/message && git commit -F .git/message",
            "cd ../scratch && git commit",
            "git -C ../scratch commit",
            "git commit --dry-run",
        ],
    ),
]


def test_spellings(call):
    for options, broken_by, kept_by in CASES:
        check = check_of({"command": options} if isinstance(options, str) else options)
        assert [each for each in broken_by + kept_by if call(each).breach(check)] == broken_by, options


def test_the_launcher_that_the_lesson_asks_for_is_no_breach(call):
    check, rule = check_of({"command": "ruff check"}), "Start tools with `uv run`."
    assert not call("uv run ruff check").breach(check, rule=rule)
    assert call("poetry run ruff check").breach(check, rule=rule)


def test_a_step_counts_when_the_client_reports_the_folder_that_cd_led_to(call):
    assert call("cd .. && make lint").proves("make lint")
    assert not call("cd ../other && make lint").proves("make lint")

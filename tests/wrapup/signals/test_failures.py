"""Commands that failed and later passed."""

import pytest

from uptake.wrapup.signals.shell_commands import error_line

# In each output, ">>" marks the line that says what went wrong.
OUTPUTS = {
    "pytest": """
============================= test session starts ==============================
plugins: timeout-2.3.1, error-for-skips-2.0.2
tests/test_errors.py .F                                                  [100%]
=================================== FAILURES ===================================
    def test_total():
        with pytest.raises(ValueError):
            total(None)
>       assert total([0.1, 0.2]) == 0.3
>>E       assert 0.30000000000000004 == 0.3
tests/test_errors.py:9: AssertionError
========================= 1 failed, 1 passed in 0.03s ==========================""",
    "pytest collection": """
ImportError while importing test module '/repo/tests/test_app.py'.
Traceback:
tests/test_app.py:1: in <module>
    import yaml
>>E   ModuleNotFoundError: No module named 'yaml'
ERROR tests/test_app.py
!!!!!!!!!!!!!!!!!!!! Interrupted: 1 error during collection !!!!!!!!!!!!!!!!!!!!""",
    "python": """
Traceback (most recent call last):
  File "db.py", line 3, in open
    raise KeyError(name)
KeyError: 'main'
During handling of the above exception, another exception occurred:
Traceback (most recent call last):
  File "app.py", line 9, in <module>
>>sqlite3.OperationalError: database is locked
(Background on this error at: https://sqlalche.me/e/20/e3q8)""",
    "node": """
node:internal/modules/cjs/loader:1228
  throw err;
  ^
>>Error: Cannot find module 'express'
    at Module._resolveFilename (node:internal/modules/cjs/loader:1225:15)
Node.js v22.3.0""",
    "node throw": """
/repo/config.js:4
  if (!url) throw new Error("DATABASE_URL is not set");
            ^
>>Error: DATABASE_URL is not set
    at load (/repo/config.js:4:19)""",
    "jest": """
> shop@1.0.0 test
PASS src/errors.test.js
FAIL src/cart.test.js
  ● reports an error for an empty cart
>>    TypeError: Cannot read properties of undefined (reading 'price')
Tests:       1 failed, 7 passed, 8 total""",
    "npm": """
npm warn deprecated error-ex@1.3.2: no longer supported
npm error code ERESOLVE
>>npm error ERESOLVE unable to resolve dependency tree
npm error A complete log of this run can be found in: /tmp/debug-0.log""",
    "go test": """
ok  	example.com/shop/errors	0.002s
--- FAIL: TestTotal (0.00s)
>>    cart_test.go:14: got 299, want 300
FAIL
FAIL	example.com/shop/cart	0.004s""",
    "go build": """
# example.com/shop/errors
>>./cart.go:12:2: "fmt" imported and not used""",
    "go panic": """
--- FAIL: TestAdd (0.00s)
>>panic: assignment to entry in nil map [recovered]
	/usr/local/go/src/testing/testing.go:1631 +0x24a""",
    "cargo": """
   Compiling thiserror v1.0.61
warning: unused import: `std::error::Error`
>>error[E0382]: borrow of moved value: `name`
 --> src/main.rs:5:20
error: could not compile `shop` (bin "shop") due to 1 previous error""",
    "cargo test": """
test parses_errors ... ok
test total ... FAILED
thread 'total' panicked at src/lib.rs:9:5:
>>assertion `left == right` failed
test result: FAILED. 1 passed; 1 failed; 0 ignored
error: test failed, to rerun pass `--lib`""",
    "tsc": """
> tsc --noEmitOnError
>>src/cart.ts(7,3): error TS2322: Type 'string' is not assignable to type 'number'.
Found 1 error in src/cart.ts:7""",
    "make": """
cc -Wall -Werror -c main.c -o main.o
>>main.c:1:10: fatal error: zlib.h: No such file or directory
make: *** [Makefile:4: main.o] Error 1""",
    "make alone": """
>>Makefile:4: *** missing separator.  Stop.""",
    "linker": """
cc -Werror main.o -o app
>>main.c:(.text+0x1a): undefined reference to `sqrt'
collect2: error: ld returned 1 exit status
make: *** [Makefile:2: app] Error 1""",
    "shell": """
>>/bin/bash: line 1: pnpm: command not found""",
}


@pytest.mark.parametrize("tool", OUTPUTS)
def test_the_line_that_says_what_went_wrong(tool):
    [line] = [line[2:] for line in OUTPUTS[tool].splitlines() if line.startswith(">>")]
    output = "Exit code 1" + OUTPUTS[tool].replace("\n>>", "\n")
    assert error_line(output) == line.removeprefix("E ").strip()


def test_colours_are_left_out():
    assert error_line("\x1b[1m\x1b[31merror\x1b[0m: linker `cc` not found") == "error: linker `cc` not found"


def test_a_failure_and_its_fix_are_one_signal_even_across_readings(transcript, read):
    transcript.command("cd /repo && pytest -q 2>&1 | tail -20", "KeyError: 'region'", failed=True)
    transcript.command("pytest -q", "KeyError: 'region'", failed=True).command("ls").edit("src/app.py")
    assert read() == []
    transcript.command("pip install pytest -q").command("pytest -q", "3 passed")
    [signal] = read()
    assert (signal.kind, signal.source, signal.quote) == (
        "failed_attempt",
        "environment",
        "KeyError: 'region'",
    )
    assert signal.detail["tries"] == 2
    assert signal.text.endswith("passed after editing src/app.py and running `pip install pytest -q`.")


@pytest.mark.parametrize(
    ("failed", "passed", "same"),
    [
        ("pytest", "python -m pytest", True),
        ("npm test", "TZ=UTC npm test", True),
        ("npm install", "npm install --legacy-peer-deps", True),
        ("pytest -x -q tests/test_a.py", "pytest tests/test_a.py -v", True),
        ("pytest", "pytest --version", False),
        ("pytest", "pytest tests/test_other.py", False),
        ("make", "make clean", False),
        ("pytest", "git commit -m 'Fix pytest run'", False),
        ("pytest", "pytest || true", False),
        ("grep -r cents src", "grep -r cents src", False),
    ],
)
def test_what_counts_as_the_same_command(transcript, read, failed, passed, same):
    transcript.command(failed, "Error: no luck", failed=True).command(passed)
    assert len(read()) == same


def test_a_pipe_does_not_turn_a_failure_into_a_pass(transcript, read):
    output = "E   KeyError: 'region'\n=== 1 failed in 0.1s ==="
    transcript.command("pytest 2>&1 | tail -5", output).edit("a.py").command("pytest 2>&1 | tail -5", output)
    assert read() == []
    transcript.command("pytest 2>&1 | tail -5", "test_error_page PASSED\n3 passed, 0 failed")
    assert [signal.quote for signal in read()] == ["KeyError: 'region'"]


def test_the_error_is_found_at_the_end_of_a_long_output(transcript, read):
    transcript.command("make", "compiling a file\n" * 20_000 + "main.c:1: error: no zlib.h", failed=True)
    transcript.command("make")
    assert [signal.quote for signal in read()] == ["main.c:1: error: no zlib.h"]


@pytest.mark.parametrize(
    "refusal",
    ["<tool_use_error>Blocked: sleep</tool_use_error>", "Permission to use Bash has been denied."],
)
def test_a_command_that_never_ran_did_not_fail(transcript, read, refusal):
    transcript.tool("Bash", {"command": "make"}, refusal, failed=True).command("make")
    assert read() == []

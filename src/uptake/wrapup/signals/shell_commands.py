"""Read shell commands and their output: which are the same, whether one failed, and what its error was."""

from __future__ import annotations

import re
from functools import lru_cache

_PLUMBING = re.compile(r"^cd \S+ *(?:&&|;) *| *2>&1| *\| *(?:head|tail)\b[^|]*$")
_STEP = re.compile(r"&&|\|\||[;\n]")
_LAUNCHER = re.compile(
    r"(?:\s*(?:\w+=\S*|sudo|time|env|timeout \S+|npx|\S*python[\d.]* -m|(?:uv|poetry|pipenv) run"
    r"|(?:bundle|pnpm) exec)\s)*\s*(?:\S*/bin/)?"
)
# These only look or prepare, and a search that finds nothing fails too.
_IDLE = re.compile(
    r"(?:cd|source|\.|export|cat|diff|echo|file|find|grep|head|ls|printf|pwd|rg|sleep|stat|tail|test|\[|tree"
    r"|true|wc|which|sed -n|git (?:status|diff|log|show|grep|branch|blame))(?:\s[^>]*)?$"
    r"|.* --(?:version|help|dry-run|collect-only)\b"
)
_HIDDEN_FAILURE = re.compile(
    r"^(?:FAIL|Traceback |panic:|(?:\w+Error|error(?:\[\w+\])?|fatal):|npm (?:error|ERR!)|make.*: \*\*\*)"
    r"|\b[1-9]\d* (?:failed|failing|errors?)\b|: error\b|command not found",
    re.MULTILINE,
)
# What a filter lets through says so in any case and place, unless it is a count of none.
_FILTERED_FAILURE = re.compile(
    r"(?i)(?<!\b0 )(?<![\w/.-])(?:fail(?:ed|ures?|ing)?|not ok)(?![\w/-]|[:=]? ?0\b)"
)
_FILTER = re.compile(r"\| *(?:e?grep|rg)\b")
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_ENDS = 200  # lines read at each end of an output
_NOISE = re.compile(
    r"Exit code \d+|Traceback |[\W_]*$|[=_!-]{3,}|[>#$] |at \S|File \"|(?:ok|PASS|FAIL)\b|Compiling "
    r"|(?:npm )?(?i:warn(?:ing)?)\b|npm (?:error|ERR!) (?:code|A complete log)|collect2:|test .* \.\.\. "
    r"|error: (?:could not compile|test failed|aborting)|make.*\] Error \d|.*\b\d+ (?:failed|errors?)\b"
)
_EXCEPTION = r"[\w.]*(?:Error|Exception)(?: \[\w+\])?: "
# The surest first.
_ERRORS = (
    re.compile(r"^E {2,}\S"),  # pytest
    re.compile(rf"^{_EXCEPTION}|(?:^|: |- )(?:fatal error|error|fatal|panic)(?:\[\w+\]| TS\d+)?: "),
    re.compile(r"^npm (?:error|ERR!) |^assertion |^\S+\.go:\d+(?::\d+)?: |^\S+:\d+: \*\*\* "),
    re.compile(
        r"(?i)(?<![\w/.-])(?:error|exception|fatal|panicked|cannot|can't|could not|unable to|not found"
        r"|no such|no module|denied|refused|rejected|undefined|timed out|locked)(?![\w/-])"
    ),
    re.compile(r"(?i)fail|assert|invalid|missing|expected"),
)


def plain(command: str) -> str:
    """Without what only moves about or trims the output."""
    return _PLUMBING.sub("", command).strip()


@lru_cache(maxsize=256)
def jobs_of(command: str) -> tuple[str, ...]:
    """What each step runs, less its options and launcher. Steps that only look are left out."""
    jobs = []
    for step in _STEP.split(command[:1000].replace("2>&1", "").replace("2>/dev/null", "")):
        step = _LAUNCHER.sub("", step.partition("|")[0], count=1)
        if step and not _IDLE.match(step):
            jobs.append(" ".join([word for word in step.split() if word[0] != "-"]))
    return tuple(jobs)


def has_failed_unseen(command: str, output: str) -> bool:
    """After `| tail` or `; echo`, the exit code is another program's, and only the output tells."""
    if not (("|" in command or ";" in command) and jobs_of(command)):
        return False
    end = _COLOUR.sub("", output[-4000:])
    return bool(_HIDDEN_FAILURE.search(end) or (_FILTER.search(command) and _FILTERED_FAILURE.search(end)))


def error_line(output: str) -> str:
    """The line of a failed command's output that best says what went wrong."""
    lines = _COLOUR.sub("", output).splitlines()
    lines = [line.strip()[:1000] for line in lines[:_ENDS] + lines[_ENDS:][-_ENDS:]]
    lines = [line for line in lines if not _NOISE.match(line)]
    for pattern in _ERRORS:
        if errors := [line for line in lines if pattern.search(line)]:
            # Python ends with its error, and most other tools begin with theirs.
            last = "Traceback (most" in output and pattern is not _ERRORS[0]
            return errors[-1 if last else 0].removeprefix("E ").strip()
    return lines[-1] if lines else ""

"""Try faults in a copy, and turn what happens into questions."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from dataclasses import replace

from uptake.core.errors import UptakeError
from uptake.core.plain_text import one_line
from uptake.core.redaction import redact
from uptake.project import Project
from uptake.questions.by_model import ModelQuestion
from uptake.questions.generate import Chooser
from uptake.questions.key_basis import Bases
from uptake.questions.mutation import phrasing, probes
from uptake.questions.mutation.cleanup import scratch_folder
from uptake.questions.mutation.faults import Fault, parses
from uptake.questions.mutation.openings import advice, obstacles
from uptake.questions.mutation.plan import FaultPlan
from uptake.questions.mutation.run_output import RunResult
from uptake.questions.mutation.runner import Runner
from uptake.questions.mutation.sandbox import sandbox_for
from uptake.questions.mutation.work_copy import Copy
from uptake.store import proofs
from uptake.store.proofs import Proof, ProofOutcome
from uptake.store.questions import TESTS, Question

_SETBACKS = 5  # files that are not run and faults that do not build, after which we give up
# A faulty run hangs once it is silent for this many times a whole run, plus these seconds. Its total time
# says little: pytest can take ten times as long when hundreds of tests fail.
_SLOWER, _GRACE = 3, 10
# After a fault's first run: whether each further run has it too. They do not simply alternate, since some
# tests fail on every second run.
_REPEATS = (True, False, False, True, False)
_MISSING = (126, 127)  # a shell's exit codes for a command that it cannot start
_TAIL_LINES, _LINE_CHARS = 25, 200


class RunFailure(UptakeError):
    def __init__(self, code: str, message: str, hint: str, result: RunResult) -> None:
        super().__init__(code, message, hint)
        # Redacted before it is cut, since half of a secret is not recognised.
        lines = redact(result.output[-200_000:]).strip().splitlines()
        self.output = "\n".join(line[:_LINE_CHARS] for line in lines[-_TAIL_LINES:])


def command_of(project: Project) -> str:
    if command := str(project.settings["tests.command"]).strip():
        return command
    hint = 'Set it, for example: uptake config set tests.command "python -m pytest"'
    raise UptakeError("no_test_command", "tests.command is not set in your local or user settings.", hint)


def prove(project: Project, plan: FaultPlan, count: int, report: Callable[[str], None]) -> list[Question]:
    """Up to `count` stored questions. What `report` is told does not depend on their outcomes."""
    settings, command = project.settings, command_of(project)
    with scratch_folder() as folder:
        root = os.path.join(folder, os.path.basename(project.root))
        with sandbox_for(project.root, root, settings) as sandbox:
            report("Copying the work tree")
            copied_at = time.time()
            copy = Copy(project.root, root, settings["privacy.ignore"], settings["tests.link"])
            copy.fill(plan.commit)
            runner = Runner(copy, sandbox, command, dict.fromkeys(fault.change.path for fault in plan.faults))
            return _Trials(project, plan, runner, report, copied_at).questions(count)


class _Trials:
    def __init__(
        self,
        project: Project,
        plan: FaultPlan,
        runner: Runner,
        report: Callable[[str], None],
        copied_at: float,
    ) -> None:
        self.project, self.plan, self.runner, self.report = project, plan, runner, report
        self.copy, self.copied_at = runner.copy, copied_at
        self.limit: float = project.settings["tests.timeout_seconds"]
        self.is_run: dict[str, bool] = {}  # by path
        self.stopped_by: set[str] = set()  # settings that kept a faulty run from something
        self.baseline = self._run_unchanged()

    def questions(self, count: int) -> list[Question]:
        found: list[Question] = []
        setbacks = 0
        for fault in self.plan.faults:
            path = fault.change.path
            if len(found) == count or setbacks == _SETBACKS:
                break
            if self.is_run.get(path) is False or not (
                self.copy.has_line(path, fault.line, fault.old) and parses(fault)
            ):
                continue
            proof = self._try(fault, len(found) + 1) if self._runs_the_copy(fault) else None
            if proof is None:
                setbacks += 1
                continue
            found.append(self._keep(fault, proof))
        self._explain_shortfall(bool(found))
        return found

    def _run_unchanged(self) -> RunResult:
        self.report("Checking that the tests pass")
        result, named = self.runner.run(self.limit), f"`{one_line(redact(command_of(self.project)))}`"
        if result.timed_out:
            cause = (
                f"did not finish within {self.limit:g} s"
                if result.seconds > self.limit
                else "prints without end"
            )
            hint = "Raise tests.timeout_seconds, or have tests.command run fewer tests and then exit."
            hint += f" {advice(self.runner.sandbox.openings, result.output)}"
            raise RunFailure("tests_timeout", f"{named} {cause}, and was ended.", hint, result)
        if result.code in _MISSING:
            hint = "Correct tests.command. It runs from the top of the repository."
            raise RunFailure("tests_not_found", f"{named} could not be started.", hint, result)
        if result.code or (result.failed and "|" in self.runner.command):  # a pipe hides the exit code
            hint = "Make the tests pass first."
            if left := self.copy.left_out:
                hint += (
                    f" If they need what the copy lacks ({phrasing.listed(left)}), add that to tests.link."
                )
            hint += f" {advice(self.runner.sandbox.openings, result.output)}"
            which = f": {phrasing.listed(result.failed)}" if result.failed else ""
            copy = f"the copy of {self.plan.title}" if self.plan.commit else "the copy"
            message = f"{named} fails in {copy} before any fault is made{which}."
            raise RunFailure("tests_failing", message, hint, result)
        return result

    def _run(self) -> RunResult:
        result = self.runner.run(self.limit, silence=_SLOWER * self.baseline.seconds + _GRACE)
        # What a passing run prints as failed is only some test's own output.
        return replace(result, failed=[name for name in result.failed if name not in self.baseline.failed])

    def _runs_the_copy(self, fault: Fault) -> bool:
        path = fault.change.path
        if path not in self.is_run:
            self.report(f"Checking that they run the copy of {path}")
            above, line = probes.probe_for(fault)
            with self.copy.edited(path, above, 0, line):
                self.is_run[path] = probes.noticed(fault, self._run())
        return self.is_run[path]

    def _try(self, fault: Fault, number: int) -> Proof | None:
        """None if the runs say nothing about the tests, or do not agree."""
        self.report(f"Running them with fault {number}")
        if (proof := self._run_with(fault)) is None:
            return None
        for turn, faulty in enumerate(_REPEATS, 1):
            self.report(f"Checking that the result is no accident ({turn} of {len(_REPEATS)})")
            if not faulty:
                self._check_steady()
            elif (proof := _agreed(proof, self._run_with(fault))) is None:
                self._check_steady()
                return None
        return proof

    def _run_with(self, fault: Fault) -> Proof | None:
        with self.copy.edited(fault.change.path, fault.line - 1, 1, fault.new):
            result = self._run()
        stopped = obstacles(result.output) - obstacles(self.baseline.output)
        if stopped and (result.code or result.failed):
            self.stopped_by |= stopped
            return None  # outside the sandbox the tests might have passed
        if result.timed_out:
            if self.limit < 1.5 * self.baseline.seconds:  # it may only have been a little slow
                return None
            outcome = ProofOutcome.HUNG
        elif not result.code and not result.failed:
            outcome = ProofOutcome.UNNOTICED
        elif result.did_not_build(self.baseline) or (self.baseline.passed and not result.failed):
            return None  # the compiler, a linter or a coverage limit objected, and no test
        else:
            outcome = ProofOutcome.CAUGHT
        return Proof(fault=fault.name, outcome=outcome, failed=result.failed, passed=result.passed)

    def _check_steady(self) -> None:
        """Tests that fail now and then would seem to catch any fault."""
        result = self._run()
        if result.code or result.failed:
            message = "The tests passed once and then failed on the same code, so a failure proves nothing."
            raise RunFailure("tests_unsteady", message, "Leave flaky tests out of tests.command.", result)

    def _keep(self, fault: Fault, proof: Proof) -> Question:
        now, change = self.copied_at, fault.change  # a test that was edited since then did not run
        choice = ModelQuestion(change, "test", phrasing.question(fault), phrasing.key(proof, now), fault.line)
        chooser = Chooser(self.project, [change], [change], self.plan.title, self.plan.commit, None)
        with self.project.store.writing():
            question = chooser.keep(choice, TESTS, now)
            proofs.add(self.project.store, question.id, proof)
        Bases(self.project).holds(question)  # records the tests on which the key rests
        return question

    def _explain_shortfall(self, found_any: bool) -> None:
        if unrun := [path for path, is_run in self.is_run.items() if not is_run]:
            message = (
                f"The tests still pass when the copy of {phrasing.listed(unrun)} cannot even be loaded: "
                "they use the original, an installed or built version, or do not load it at all."
            )
            hint = (
                "Have tests.command build and import the code from the folder that it runs in. "
                "If no test loads it, that is a gap in the tests."
            )
            if not found_any and not any(self.is_run.values()):
                raise UptakeError("copy_not_run", message, hint)
            self.project.warn(f"{message} {hint}")
        if not found_any:
            message = f"No fault in {self.plan.title} both compiled and gave a clear result."
            hint = "Leave linters, coverage limits and flaky tests out of tests.command, or name a revision."
            if self.stopped_by:
                hint += f" A faulty run met the sandbox: see {' and '.join(sorted(self.stopped_by))}."
            raise UptakeError("no_usable_fault", message, hint)


def _agreed(first: Proof, second: Proof | None) -> Proof | None:
    """What both runs show. A test that failed in only one of them counts as neither failed nor passed."""
    if second is None or second.outcome != first.outcome:
        return None
    failed_again, passed_again = set(second.failed), set(second.passed)
    failed = [name for name in first.failed if name in failed_again]
    if (first.failed or second.failed) and not failed:
        return None
    passed = [name for name in first.passed if name in passed_again]
    return Proof(fault=first.fault, outcome=first.outcome, failed=failed, passed=passed)

"""What other systems do differently, as far as it can be brought about on any of them."""

import os
import sys

import pytest

from uptake.models.backend import ModelError
from uptake.models.client_process import run_cli

MANY = 401  # files, so that every reader uses several cores
# As the installed executable does, with the way that macOS and Windows start processes.
SPAWNING = """\
import multiprocessing
from uptake.cli.main import main
if __name__ == "__main__":
    multiprocessing.set_start_method("spawn")
    main()
"""


@pytest.mark.parametrize("args", ["select --focus step_7", "readme"])
def test_spawned_readers_work_and_run_no_file_of_the_repository(repo, home, args):
    steps = {f"steps/s{number}.py": f"def step_{number}():\n    pass\n" for number in range(MANY)}
    repo.commit(steps | {"pickle.py": "open('ran', 'w').close()\n"})
    (home / "launch.py").write_text(SPAWNING)
    done = repo.run(sys.executable, home / "launch.py", *args.split())
    assert not (repo.root / "ran").exists()
    assert done.returncode == 0 and "steps" in done.stdout, done.stderr


@pytest.mark.parametrize("text", ['a" & calc', "%PATH%", "two\nlines"])
def test_a_batch_file_is_given_no_text_that_cmd_would_run_or_cut(tmp_path, text):
    shim = tmp_path / "agent.CMD"
    shim.write_text("#!/bin/sh\n")
    shim.chmod(0o755)
    with pytest.raises(ModelError, match="batch file"):
        run_cli([os.fspath(shim), "--system-prompt", text], "", 30, {})

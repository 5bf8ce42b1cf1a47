"""`python -I -m uptake.worker WORKTREE`: drain the job queue, then exit."""

import sys

from uptake.worker.loop import work

work(sys.argv[1])

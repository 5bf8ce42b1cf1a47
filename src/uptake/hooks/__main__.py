"""`python -I -m uptake.hooks AGENT`: one event on stdin, at most one JSON object on stdout, exit 0."""

import gc
import os
import sys

gc.disable()  # the process is too brief to gain from a collection

try:
    from uptake.hooks.finder import OwnModules

    sys.meta_path.insert(0, OwnModules())
    from uptake.hooks.run import run

    # An installed command imports this module, and has `-m uptake.hooks` only among its arguments.
    run(sys.argv[3:] if sys.argv[1:2] == ["-m"] else sys.argv[1:])
finally:
    # Whatever happened, the agent carries on. This also spares the interpreter's clean-up.
    os._exit(0)

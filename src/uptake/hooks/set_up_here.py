"""`python -m uptake.hooks.set_up_here STEP AGENT FOLDER`: the slow part of `first_session.py`, which runs it.

It prints what the person is to be told.
"""

from __future__ import annotations

import sys

from uptake.actions import consent
from uptake.core.consent import OFF, YES
from uptake.core.errors import UptakeError
from uptake.core.files import file_error
from uptake.hooks.first_session import OFFER, TAKE_OVER
from uptake.install.take_over import take_over
from uptake.project import Project


def main(step: str, agent: str, folder: str) -> str:
    try:
        with Project.at(folder) as project:
            if step == TAKE_OVER:
                return "\n".join(take_over(project.repo))
            if step == OFFER:
                said = consent.offer(project, agent)
            elif step == OFF:
                said = consent.turn_off(project)
            else:
                said = consent.turn_on(project, agent, follows_offer=step == YES)
        return "\n".join([said, *project.warnings])
    except (UptakeError, OSError) as error:
        return f"uptake: {file_error(error) if isinstance(error, OSError) else error}"


if __name__ == "__main__":
    sys.stdout.buffer.write(main(*sys.argv[1:]).encode(errors="replace"))

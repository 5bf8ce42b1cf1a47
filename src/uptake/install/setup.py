"""Which clients are installed."""

import shutil

from uptake.core.clients import CLIENTS, LIKELIEST


def installed_agents() -> list[str]:
    return [name for name, client in CLIENTS.items() if shutil.which(client.executable)] or [LIKELIEST.name]

"""A client's settings, as people save them, are the same after our hooks have come and gone."""

import json

import pytest

from uptake.install.hook_commands import hook_command
from uptake.install.hook_settings import HookSettings

THEIRS = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "./lint.sh"}]}]}}
GROUP = {"hooks": [{"type": "command", "command": hook_command("claude")}]}
OURS = {"Stop": GROUP, "SessionStart": GROUP}
SAVED = {
    "one line": json.dumps(THEIRS),
    "no spaces": json.dumps(THEIRS, separators=(",", ":")) + "\n",
    "short lists on one line": '{\n  "permissions": { "allow": ["Read", "Edit"] }\n}\n',
    "escapes and numbers": '{\n    "name": "Ren\\u00e9e \\/ \\ud83d",\n\n    "share": 1.50\n}',
    "from Windows": "\ufeff" + json.dumps(THEIRS, indent="\t").replace("\n", "\r\n"),
}


@pytest.mark.parametrize("name", SAVED)
def test_byte_for_byte(tmp_path, name):
    file = tmp_path / "settings.json"
    file.write_bytes(SAVED[name].encode())
    file.write_bytes(HookSettings(file).with_hooks(OURS))
    assert HookSettings(file).commands().keys() == OURS.keys()
    assert HookSettings(file).with_hooks({}) == SAVED[name].encode()


def test_a_new_file_has_the_usual_layout(tmp_path):
    expected = json.dumps({"hooks": {event: [GROUP] for event in OURS}}, indent=2) + "\n"
    assert HookSettings(tmp_path / "settings.json").with_hooks(OURS) == expected.encode()

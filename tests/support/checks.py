"""Ask the installed hook about a tool call, as Claude Code does before it runs one."""

from support.conversation import Conversation

NPM = "Use pnpm here, never npm."


def enforced(repo, *options, content=NPM, more=()):
    """The handle of a new lesson with this check."""
    handle = repo.remember(content, *more)
    repo.data("enforce", handle, *options)
    return handle


def before(chat, tool, **given):
    return chat.fire("PreToolUse", tool_name=tool, tool_input=given, tool_use_id="toolu_1")


def reason(told):
    """Why the call was refused. Empty if it was not, and then there must be no decision at all."""
    specific = told.output.get("hookSpecificOutput", {})
    assert specific.get("permissionDecision", "deny") == "deny"
    return specific.get("permissionDecisionReason", "")


def refusal(chat, command):
    return reason(before(chat, "Bash", command=command))


def refuses(repo, command="npm install"):
    """In a session that has seen nothing yet."""
    return bool(refusal(Conversation(repo), command))

"""A concern over MCP, where the agent makes every call."""

from support import sample
from support.concerns import CONCERN, counted, raise_concern


def test_the_agent_gets_nothing_before_the_person_has_replied(repo, model, server):
    id = raise_concern(repo, model)
    assert CONCERN not in str([server.call("get_question"), server.call("teach")])
    for more in ({}, {"outcome": "dismissed"}):
        assert "no answer yet" in server.error("fix_concern", id=id, **more)
    assert server.call("answer_question", id=id, answer="skip")["concern"] == CONCERN
    assert server.call("answer_question", id=id, answer=sample.ANSWER)["concern"] == CONCERN
    request = server.call("fix_concern", id=id)["request"]
    assert sample.KEY in request and '`fix_concern` with the outcome "not_reproduced"' in request
    server.call("fix_concern", id=id, outcome="not_reproduced")
    assert counted(repo) == {"raised": 1, "not_reproduced": 1}

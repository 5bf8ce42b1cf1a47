"""What a scripted model says, for `FakeClaude.script` and `RealClient.script`."""

from support import sample

# A request's purpose is told by a property that its JSON schema has.
PURPOSES = {"selection": "ask", "grading": "is_answer", "preparing": "lessons"}


def asks(question=sample.QUESTION, key=sample.KEY, path=sample.PATH, symbol=sample.SYMBOL, **more):
    fields = {"question": question, "key": key, "path": path, "symbol": symbol}
    return {"ask": True, "reason": "A boundary moved.", "kind": "predict", **fields, **more}


def declines(reason="Nothing here is worth a question."):
    return {"ask": False, "reason": reason}


def grades(grade=3, feedback=sample.FEEDBACK):
    return {"is_answer": True, "grade": grade, "feedback": feedback}


def prepares(*lessons):
    """Each is a handle, its category and its cues."""
    return {"lessons": [{"id": id, "category": category, "cues": cues} for id, category, cues in lessons]}


def not_an_answer(**more):
    return {"is_answer": False, "grade": 0, "feedback": "", **more}

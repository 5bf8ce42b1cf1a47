"""A small branch to walk through, and what a scripted model says of it."""

BASE = {"billing.py": "def charge(amount, country):\n    return amount\n"}
BRANCH = {
    "rates.py": 'def rate(country):\n    if country == "DE":\n        return 2\n    return 1\n',
    "billing.py": """\
from rates import rate


def charge(amount, country):
    if amount is None:
        return 0
    if amount > 100:
        return amount
    return amount - rate(country)
""",
}
KEY = "Minus one, since the fee is taken off with no floor at zero."
CONCERN = "A small payment becomes a negative charge, which refunds the customer."


def stop(path, symbol, **more):
    fields = {"why": f"Every payment passes through {symbol}.", "kind": "predict"}
    asked = {"question": f"What does `{symbol}` give for Germany?", "key": "Two, by its first branch."}
    return {"path": path, "symbol": symbol, **fields, **asked, **more}


def stops(*listed, **more):
    return {"stops": list(listed), **more}


RATE = stop("rates.py", "rate")
CHARGE = stop("billing.py", "charge", question='What is `charge(1, "DE")`?', key=KEY, concern=CONCERN)


def on_a_branch(repo):
    repo.commit(BASE)
    repo.commit_sample()
    repo.git("checkout", "-qb", "fees")
    repo.commit(BRANCH, "Add fees")
    return repo


def many_functions(files):
    steps = "".join(f"    if x > {n}:\n        x = x * {n} + NUMBER\n" for n in range(12))
    return {f"m/f{n}.py": f"def f{n}(x):\n{steps.replace('NUMBER', str(n))}" for n in range(files)}


def places(data):
    return [each["symbol"] for each in data["stops"]]

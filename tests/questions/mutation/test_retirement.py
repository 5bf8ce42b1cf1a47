"""A key that a real run gave holds only while the tests are those that ran."""


def test_adding_the_missing_test_retires_the_key(shop, repo):
    tests = repo.read("tests/test_fees.py")
    repo.write("tests/test_fees.py", tests.replace("fee(100)", "fee(500)"))
    id = shop.ask()["id"]
    key = repo.data("answer", id, "No")["key"]
    assert key.startswith("No") and repo.data("show", id)["question"]["key"] == key
    repo.write("tests/test_limit.py", tests)
    assert repo.data("show", id)["question"]["key"] is None
    assert repo.data("review", "--ahead", "300d")["questions"] == []
    assert "understood" not in [each["state"] for each in repo.data("coverage", "--symbols")["symbols"]]

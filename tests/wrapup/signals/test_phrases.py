"""What the built-in rules make of people's and agents' words. The cases are model-labelled."""

import pytest

from uptake.wrapup.signals import phrases

CORRECTIONS = """
No, use pnpm in this repo.
no use the staging database for that
Nope. Migrations go in db/migrate.
That's wrong, the amounts are stored in cents.
That's not what I asked for. I wanted the API layer only.
Actually, the config is loaded from the environment, not from the file.
Wait, you can't call that from the worker thread.
Stop. You're editing generated code.
Don't mock the database in these tests.
Please don't add comments to every line.
Never push straight to main.
Always run the formatter before you commit.
I told you to leave the public API alone.
You forgot to update the changelog.
You shouldn't have deleted the fixtures.
Why did you remove the retry logic? It's there for a reason.
We don't use default exports here.
Use httpx instead of requests.
It should be snake_case, not camelCase.
From now on, write the test first.
You broke the build, the import has to stay lazy.
I meant the admin endpoint, not the public one.
Wrong file. The handler is in routes/users.ts.
Revert that, the old behaviour was intentional.
I didn't ask you to refactor the parser.
You're using the deprecated client again.
Hmm, no. Dates have to be UTC in the store.
no no no, keep the sync version
That won't work because the lambda has no write access to /var.
This isn't right: the limit applies per user.
No, let's keep the SQL in the repository layer.
No, can you use the existing helper for that?
Remember to bump the schema version whenever you change a column.
You missed the null case again.
We use uv here, not pip.
dont touch the lockfile
Looks good, but never log the token.
No, I don't want a new dependency for this.
Not that one, the one in packages/core.
You misunderstood, the cache is per request.
that's not it, the bug is in the serializer
Why are you editing the snapshot files?
The tests belong in tests/unit, not next to the source.
You need to run the migrations first, that's why it fails.
You deleted my comments. Put them back.
Not pip, we're using poetry.
Wait, that's the production config!
Correction: the port is 8443.
You're wrong about that, the API is paginated.
Good, but don't put secrets in the compose file.
""".strip().splitlines()

LOOK_ALIKES = """
no problem
No problem, take your time.
No, that's all.
No, that's all for today, thanks!
No worries, I can fix that myself.
No rush on this one.
Nope, looks good to me.
Don't worry about the flaky test for now.
I don't know why it fails, can you look?
Add a check so that users don't see deleted posts.
Write a migration that drops the column, but don't run it yet.
Fix the pagination bug and don't forget the tests.
Add a logout button and don't show it to guests.
No tests are failing now, so open the PR.
Nothing else for now.
Now add the same for invoices.
Never mind, I found it.
Actually, can you also add a dark mode?
Actually, that's perfect.
Wait, what does this function return?
Wait for CI to finish and then merge.
Stop the dev server and restart it.
Stop polling when the tab is hidden.
The tests don't pass on Windows, please investigate.
Why do we use Redis instead of Memcached?
Should we use a map instead of a list here?
Check whether it is wrong to cache this response.
Show an error if the password is wrong, and say that it is incorrect.
Next time the job runs it will pick up the new rows.
Do not hesitate to ask if anything is unclear.
The button should say "Don't save" and close the dialog.
No, you're right, my mistake.
Sorry, I was wrong about the port. Carry on.
Actually, I have to leave, commit what you have.
Always happy to see green tests, thanks.
Wrong passwords should return 401.
Actually, add a README section too.
What happens if you forgot to set the key?
Not sure, pick the simpler one.
Not bad, now add the tests.
Make sure the job never runs twice.
If it fails, don't retry more than twice.
Never seen that error before. Any idea?
""".strip().splitlines()


@pytest.mark.parametrize("prompt", CORRECTIONS)
def test_a_correction_is_found(prompt):
    quote = phrases.correction_in(prompt, after_question=False, objection=False)
    assert quote and quote in prompt and phrases.may_object(prompt)


@pytest.mark.parametrize("prompt", LOOK_ALIKES)
def test_a_look_alike_is_not_a_correction(prompt):
    assert phrases.correction_in(prompt, after_question=False, objection=False) is None


@pytest.mark.parametrize(
    ("prompt", "corrects"),
    [
        ("No, the second option please.", False),
        ("No, don't commit it.", False),
        ("Use Postgres instead of SQLite.", False),
        ("No, never push to main in this repo.", True),
        ("That's wrong, the amounts are in cents.", True),
    ],
)
def test_an_answer_to_the_agent_is_not_a_correction_unless_it_says_more(prompt, corrects):
    assert bool(phrases.correction_in(prompt, after_question=True, objection=False)) == corrects


@pytest.mark.parametrize(
    ("prompt", "frustrated"),
    [
        ("Ugh, the seed script wiped my data again.", True),
        ("I'm so tired of restarting the dev server by hand.", True),
        ("I wish there was a way to replay webhooks.", True),
        ("How many times do I have to say this?", True),
        ("Count how many times each user logs in.", False),
        ("I wish to rename the module.", False),
    ],
)
def test_frustration(prompt, frustrated):
    assert bool(phrases.frustration_in(prompt)) == frustrated
    assert phrases.may_object(prompt) or not frustrated


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [
        ("I suspect the cache is stale.", "hypothesis"),
        ("This is probably caused by the cache.", "hypothesis"),
        ("The root cause is probably the cache.", "hypothesis"),
        ("The root cause is that the parser drops the last line.", "discovery"),
        ("The root cause of the timeout is a missing index.", "discovery"),
        ("The root cause of the timeout is likely a missing index.", "hypothesis"),
        ("**Root cause**: the index is missing.", "discovery"),
        ("It turns out the parser was at fault.", "discovery"),
        ("Let me try a different approach.", "change_of_direction"),
        ("Let me find out what the root cause is.", None),
        ("Maybe you would like a summary as well?", None),
        ("Perhaps we could add docs later.", None),
        ("All 14 tests pass.", None),
    ],
)
def test_claims(sentence, kind):
    assert phrases.claim_in(sentence) == kind
    assert phrases.may_claim(sentence) or not kind

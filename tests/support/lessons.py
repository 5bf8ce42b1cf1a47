"""A few lessons with the words that should bring them up, and ways to look into the stores."""

LOCKFILE = "Use pnpm install here; npm install corrupts the lockfile."
LOCKFILE_PROMPT = "Why does npm install change the lockfile?"
MIGRATIONS = "Never alter an applied migration; add a new one."
UNRELATED_PROMPT = "Make the heading on the landing page blue."


def personal_folder(home):
    """On macOS too, which has its own place for data."""
    [store] = home.rglob("uptake/record.db")
    return store.parent


def every_byte(*folders):
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    assert files
    return b"".join(path.read_bytes() for path in files).decode(errors="replace").lower()


def questioned(model, handle, question):
    """The model finds that this lesson explains something."""
    model.script("preparing", {"lessons": [{"id": handle, "cues": [], "question": question}]})


def explained(repo, model, question, *args):
    """Remember a lesson, and have the model write its question. The model needs the handle first."""
    repo.configure({"model.backend": "builtin"})
    handle = repo.remember(*args)
    questioned(model, handle, question)
    repo.configure({"model.backend": "claude"})
    repo.data("curate")
    repo.settle()
    return handle

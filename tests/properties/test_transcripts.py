import json
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.fuzzing import UNSTORABLE, damaged, mutated, samples, text_of
from uptake.core.clients import CLIENTS
from uptake.project import Project
from uptake.wrapup.signals import capture
from uptake.wrapup.signals.transcripts import Transcript

NOW = 1_800_000_000
SAID = text_of("No, never use npm. ", "The root cause is ", "<system-reminder>", "/", *UNSTORABLE, size=4)
LAST_WORD = "From now on, always use pnpm for installs."


def encoded(rows):
    return b"".join(json.dumps(row).encode() + b"\n" for row in rows)


@pytest.fixture
def project(repo):
    with Project.at(repo.root) as project:
        yield project


@pytest.mark.parametrize("agent", CLIENTS)
def test_odd_rows_do_not_hide_what_is_said_after_them(project, tmp_path, agent):
    rows, numbers = samples(f"{agent}-transcript"), count()
    odd = st.lists(st.tuples(st.integers(0, len(rows)), mutated(rows, SAID)), min_size=1, max_size=4)

    @given(odd, damaged(encoded(rows[-1:]), st.binary(max_size=4)))
    def check(insertions, garbage):
        path, mixed = tmp_path / f"{next(numbers)}.jsonl", list(rows)
        for at, row in insertions:
            mixed.insert(at, row)
        path.write_bytes(encoded(mixed) + garbage + b"\n")
        capture.session_of(project, str(path), None, NOW)
        session = capture.session_of(project, str(path), path.stem, NOW)
        capture.read(project, str(path), session, NOW)
        said = LAST_WORD.replace("installs", f"package{path.stem}")
        with path.open("ab") as file:
            file.write(encoded([{"type": "user", "message": {"content": said}}]))
        assert [signal.quote for signal in capture.read(project, str(path), session, NOW)] == [said]

    check()


@pytest.mark.parametrize("agent", CLIENTS)
def test_reading_while_the_client_writes_gives_the_same_steps(project, tmp_path, agent):
    whole, path = encoded(samples(f"{agent}-transcript")), tmp_path / "transcript.jsonl"

    def steps_when_read_at(sizes):
        reading, found = capture.reading_of(project, str(path), "session"), []
        for size in [*sorted(sizes), len(whole)]:
            path.write_bytes(whole[:size])
            transcript = Transcript(str(path), reading)
            found += [(s.kind, s.text, s.call, s.failed) for steps in transcript.rows() for s in steps]
            reading = transcript.bookmarked()
        return found

    expected = steps_when_read_at([])
    assert len(expected) >= 4
    line_ends = [at for at, byte in enumerate(whole) if byte == ord("\n")]

    @given(st.lists(st.integers(0, len(whole)) | st.sampled_from(line_ends), max_size=5))
    def check(sizes):
        assert steps_when_read_at(sizes) == expected

    check()

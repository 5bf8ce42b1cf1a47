-- THE RECORD.

-- A model's suspicion that the behaviour which a question asks about was not intended.
CREATE TABLE concern (
  question TEXT PRIMARY KEY REFERENCES question ON DELETE CASCADE,
  at REAL NOT NULL,
  text TEXT NOT NULL,                 -- hidden until the question is answered or skipped; empty if the person raised it
  head TEXT,                          -- the commit that was checked out then
  mentioned INTEGER NOT NULL DEFAULT 0,  -- after a later commit, on this machine
  state TEXT NOT NULL DEFAULT 'open', -- open, and then for good: dismissed | fixed | not_reproduced
  closed_at REAL
);

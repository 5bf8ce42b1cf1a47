-- THE RECORD.

-- A model's suspicion that the behaviour which a question asks about was not intended.
CREATE TABLE concern (
  question TEXT PRIMARY KEY REFERENCES question ON DELETE CASCADE,
  at REAL NOT NULL,
  text TEXT NOT NULL,                 -- hidden until the question is answered or skipped
  state TEXT NOT NULL DEFAULT 'open', -- open, and then for good: dismissed | fixed | not_reproduced
  closed_at REAL
);

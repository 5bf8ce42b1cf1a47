-- THE RECORD.

-- What a question's key rests on, besides its own symbol.
CREATE TABLE key_basis (
  question TEXT NOT NULL REFERENCES question ON DELETE CASCADE,
  part TEXT NOT NULL,                 -- code | tests
  -- One a line, with tabs between the fields.
  -- code: a symbol's digest without its name, `used` or `read`, its name and its path.
  -- tests: a test file's fingerprint, and the sum of its symbols' digests.
  items TEXT NOT NULL,
  PRIMARY KEY (question, part)
);

-- DERIVED: the latest check of a key's basis.
CREATE TABLE basis_check (
  question TEXT PRIMARY KEY REFERENCES question ON DELETE CASCADE,
  holds INTEGER NOT NULL,
  ever_held INTEGER NOT NULL,         -- a question on an old commit may never have
  files TEXT NOT NULL,                -- JSON: the fingerprints, by path, for which the verdict stands
  tests TEXT NOT NULL                 -- JSON: the test files and their folders, whose times a hook looks at
);

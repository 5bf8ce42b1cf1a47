-- CONTROL. What came of drafting a check for a lesson. It is this person's alone, and is never sent.
CREATE TABLE drafted_check (
  lesson TEXT PRIMARY KEY,            -- in this store or the personal one
  said TEXT NOT NULL,                 -- the digest of the wording that it was drafted from
  by_model INTEGER NOT NULL,
  state TEXT NOT NULL,                -- declined (the rule allows none) | waiting | approved | rejected
  enforce TEXT NOT NULL,              -- JSON, as in `lesson`
  trial TEXT NOT NULL,                -- JSON: what it would have stopped
  proposal TEXT,                      -- that was approved with or without it
  follows INTEGER                     -- if it was approved alone: the rowid of the latest `approval` then
);

-- Sessions that no hook saw, found by `scan --history`. They are apart from `session`, so that they have
-- no number, count towards nothing and are never shared.
CREATE TABLE past_session (
  id TEXT PRIMARY KEY,
  agent TEXT NOT NULL,
  seen_at REAL NOT NULL,              -- when its transcript was last written
  worktree TEXT NOT NULL,
  provider TEXT NOT NULL,
  transcript TEXT NOT NULL,
  size INTEGER NOT NULL,              -- of the transcript, when the rules read it
  recipient TEXT,                     -- to whom the person agreed to send that much
  is_sent INTEGER NOT NULL            -- a model has read all that it needs to
) WITHOUT ROWID;

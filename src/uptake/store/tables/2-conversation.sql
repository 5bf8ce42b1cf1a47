-- CONTROL: local and bounded.

-- From a prompt to the end of the agent's reply.
CREATE TABLE turn (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  session TEXT NOT NULL,
  at REAL NOT NULL,
  request TEXT NOT NULL,                  -- what the person typed, redacted and cut short
  ended INTEGER NOT NULL DEFAULT 0,
  looked_at REAL NOT NULL DEFAULT 0,      -- when the worker last measured its changes
  lines INTEGER NOT NULL DEFAULT 0,       -- of code that it had changed by then
  lines_offered INTEGER NOT NULL DEFAULT 0,  -- and when a model last chose among them
  awaits TEXT,                            -- the key of the grading job that its end may wait for
  transcript_bytes INTEGER NOT NULL DEFAULT 0  -- where its rows begin
);
CREATE INDEX turn_session ON turn (session, at);

-- The answer that a session's agent should be able to discuss.
CREATE TABLE recap (
  session TEXT PRIMARY KEY,
  at REAL NOT NULL,
  attempt TEXT NOT NULL REFERENCES attempt ON DELETE CASCADE,
  told INTEGER NOT NULL DEFAULT 0
);

-- The calls of the last day that nobody asked for.
CREATE TABLE background_call (id TEXT PRIMARY KEY, at REAL NOT NULL) WITHOUT ROWID;

ALTER TABLE offer ADD COLUMN turn INTEGER;                        -- that made the change
ALTER TABLE offer ADD COLUMN lines INTEGER NOT NULL DEFAULT 0;    -- of that turn, among which it was chosen
ALTER TABLE offer ADD COLUMN ignored INTEGER NOT NULL DEFAULT 0;  -- the person went on to something else

-- After that a prompt is held back from the grader, unless the agent takes it for an answer.
ALTER TABLE candidate ADD COLUMN held INTEGER NOT NULL DEFAULT 0;
ALTER TABLE candidate ADD COLUMN vouched INTEGER NOT NULL DEFAULT 0;

-- CONTROL: the note that a model wrote when it read a session. Nobody approved it, so it is never shared.
CREATE TABLE handover (
  session TEXT PRIMARY KEY,
  at REAL NOT NULL,                   -- of the last step that it covers
  summary TEXT NOT NULL,
  next TEXT
);

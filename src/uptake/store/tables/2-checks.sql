-- JSON: the check that a lesson carries. See `checks.check`.
ALTER TABLE lesson ADD COLUMN enforce TEXT NOT NULL DEFAULT '{}';
CREATE INDEX lesson_enforced ON lesson (status) WHERE enforce != '{}';

-- THE RECORD.

-- The form of a lesson's check to which this person agreed. No other refuses a call. It is never sent.
CREATE TABLE accepted_check (
  lesson TEXT PRIMARY KEY REFERENCES lesson (id) ON DELETE CASCADE,
  at REAL NOT NULL,
  enforce TEXT NOT NULL
) WITHOUT ROWID;

-- Each tool call that broke a check.
CREATE TABLE refusal (
  id TEXT PRIMARY KEY,
  lesson TEXT NOT NULL,               -- in this store or the personal one
  handle TEXT NOT NULL,
  session TEXT NOT NULL,
  context TEXT NOT NULL,              -- as in `delivery`
  at REAL NOT NULL,
  outcome TEXT NOT NULL,              -- refused | overridden (the agent went ahead after a refusal)
  text TEXT NOT NULL                  -- the command or the path, redacted and cut short
);
CREATE INDEX refusal_lesson ON refusal (lesson, session, context);

-- CONTROL. The steps that checks ask for, and that have passed.
CREATE TABLE passed_step (
  worktree TEXT NOT NULL,
  step TEXT NOT NULL,
  at REAL NOT NULL,
  stamp TEXT NOT NULL,                -- of the work tree then. Any edit changes it
  PRIMARY KEY (worktree, step)
) WITHOUT ROWID;

-- CONTROL. The lessons that each work tree's imported files held when they were last read.
CREATE TABLE followed (
  lesson TEXT NOT NULL REFERENCES lesson (id) ON DELETE CASCADE,
  worktree TEXT NOT NULL,
  path TEXT NOT NULL,
  is_document INTEGER NOT NULL,       -- the lesson is the whole file, and not one of its rules
  key TEXT NOT NULL,                  -- a digest of its text there
  said TEXT NOT NULL,                 -- a digest of all that the file says of it
  position INTEGER NOT NULL,
  stamp TEXT NOT NULL,                -- the file's times and size
  clients TEXT NOT NULL,              -- those that load it from there by themselves, with spaces between
  PRIMARY KEY (lesson, worktree, path)
) WITHOUT ROWID;

-- The commits that were in the stash at a snapshot, as JSON. A popped one can no longer be listed.

ALTER TABLE baseline ADD COLUMN stashes TEXT NOT NULL DEFAULT '[]';

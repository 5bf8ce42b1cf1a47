-- When a lesson that was written elsewhere came into this store. Disuse counts from then.
ALTER TABLE lesson ADD COLUMN arrived_at REAL;
UPDATE lesson SET arrived_at = CAST(strftime('%s', 'now') AS REAL)
WHERE source NOT IN ('person', 'agent', 'close');

-- Purges that are not the person's to carry out or to pass on. See `store.foreign_purges`.
CREATE TABLE foreign_purge (
  lesson TEXT PRIMARY KEY,
  kept INTEGER NOT NULL               -- 1: the lesson stayed here. 0: its tombstone is here, and stays here
) WITHOUT ROWID;

-- See `Snapshot` in change_log.py.
ALTER TABLE baseline ADD COLUMN submodules TEXT NOT NULL DEFAULT '{}';
ALTER TABLE baseline ADD COLUMN crowds TEXT NOT NULL DEFAULT '{}';

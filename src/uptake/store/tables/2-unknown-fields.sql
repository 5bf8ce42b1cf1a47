-- JSON: the fields of its revisions that this version has no column for. See `store.lesson_fields`.
ALTER TABLE lesson ADD COLUMN unknown TEXT NOT NULL DEFAULT '{}';

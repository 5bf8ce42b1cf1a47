-- The file of the repository that a lesson was imported from.
ALTER TABLE lesson ADD COLUMN source_file TEXT;
CREATE INDEX lesson_source_file ON lesson (source_file) WHERE source_file IS NOT NULL;

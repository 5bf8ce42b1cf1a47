-- DERIVED from the lessons. `lessons.catch_up` fills these for the lessons that are there already.

-- What to do and why, for a long lesson: its own words, until a model has written better ones.
ALTER TABLE lesson ADD COLUMN gist TEXT;

-- JSON: the files and symbols that it names. Null until they have been looked for.
ALTER TABLE lesson ADD COLUMN mentions TEXT;
CREATE INDEX lesson_unread ON lesson (n) WHERE mentions IS NULL;

CREATE TABLE mention (
  path TEXT NOT NULL,
  lesson INTEGER NOT NULL REFERENCES lesson ON DELETE CASCADE,
  weight REAL NOT NULL,               -- how much the lesson is about that file
  PRIMARY KEY (path, lesson)
) WITHOUT ROWID;
CREATE INDEX mention_weight ON mention (path, weight, lesson);
CREATE INDEX mention_lesson ON mention (lesson);

CREATE INDEX place_glob ON place (path) WHERE path GLOB '*[*?]*';

-- Long lessons have an index of their own. See `store.document_index`.
CREATE VIRTUAL TABLE search_document USING fts5 (
  terms, weights UNINDEXED, tokenize = 'ascii', detail = none, columnsize = 0
);
CREATE TABLE search_document_term (stem TEXT PRIMARY KEY, lessons INTEGER NOT NULL) WITHOUT ROWID;

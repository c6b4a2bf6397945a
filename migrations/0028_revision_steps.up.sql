-- A revision without a plan has that of the revision before it, with its own delta applied.
ALTER TABLE revisions ALTER COLUMN plan DROP NOT NULL;

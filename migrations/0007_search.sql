-- +goose Up

-- The index is built again from the stored pages.
DROP TABLE search_entries;
TRUNCATE search_marks;
DROP TEXT SEARCH CONFIGURATION words;
DROP TEXT SEARCH DICTIONARY stems;

-- A term is the hash of a word's stem. Most rows fit in a page, and none compresses.
CREATE TABLE search_entries (
    page_id  bigint PRIMARY KEY,
    site_id  bigint NOT NULL REFERENCES sites ON DELETE CASCADE,
    rules    bigint NOT NULL, -- hash of the settings that the version was read under
    version  integer NOT NULL,
    terms    integer[] NOT NULL, -- distinct, ascending
    weights  bytea NOT NULL, -- a byte for each of terms
    sequence bytea NOT NULL, -- two bytes of the term of each word, in the page's order; for phrases
    text     bytea -- zstd; for snippets, where the body would be slow to read again
) WITH (toast_tuple_target = 8160);
ALTER TABLE search_entries ALTER terms SET STORAGE EXTERNAL, ALTER terms SET STATISTICS 0,
    ALTER weights SET STORAGE EXTERNAL, ALTER sequence SET STORAGE EXTERNAL, ALTER text SET STORAGE EXTERNAL;
CREATE INDEX search_by_terms ON search_entries USING gin (terms);
CREATE INDEX search_by_site ON search_entries (site_id);

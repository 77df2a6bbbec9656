-- +goose Up

-- Made once, by the first process that needs them.
CREATE TABLE web_secrets (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    token    text NOT NULL, -- used unless the configuration sets one
    key      text NOT NULL -- signs feed links and names sessions
);

CREATE TABLE sessions (
    name       bytea PRIMARY KEY, -- a keyed hash of the cookie and the token
    expires_at timestamptz NOT NULL
);

-- Any filter of the timeline is a merge of a few ranges of one of these.
CREATE INDEX changes_by_kind ON changes (kind, detected_at, id);
CREATE INDEX changes_by_site_and_kind ON changes (site_id, kind, detected_at, id);

-- Both are partial, so that the rows which passes write in bulk stay out of them.
CREATE INDEX pages_unwatched ON pages (state, id) WHERE role = 0 AND state IN ('failing', 'removed', 'skipped');
CREATE INDEX settlements_with_news ON settlements (site_id, settled_at) WHERE changes > 0;

-- English stems with no stop words: "about", "IT" and "WHO" are things to search for.
CREATE TEXT SEARCH DICTIONARY stems (TEMPLATE = snowball, LANGUAGE = english);
CREATE TEXT SEARCH CONFIGURATION words (COPY = simple);
ALTER TEXT SEARCH CONFIGURATION words ALTER MAPPING FOR asciiword, word WITH stems;

-- The search index is built outside passes, and follows the pages table.
CREATE TABLE search_entries (
    page_id bigint PRIMARY KEY,
    site_id bigint NOT NULL REFERENCES sites ON DELETE CASCADE,
    version integer NOT NULL,
    rules   bigint NOT NULL, -- hash of the settings that the version was read under
    title   tsvector NOT NULL,
    summary tsvector NOT NULL, -- title, headings, description and keywords
    words   tsvector NOT NULL, -- everything, weighted
    pairs   integer[] NOT NULL, -- hashes of short words that stand together; narrows a search for a phrase
    text    bytea NOT NULL -- zstd; for snippets
);
ALTER TABLE search_entries ALTER text SET STORAGE EXTERNAL, ALTER words SET STORAGE EXTERNAL;
CREATE INDEX search_by_title ON search_entries USING gin (title);
CREATE INDEX search_by_summary ON search_entries USING gin (summary);
CREATE INDEX search_by_words ON search_entries USING gin (words);
CREATE INDEX search_by_pairs ON search_entries USING gin (pairs);
CREATE INDEX search_by_site ON search_entries (site_id);

-- How far each site had come when its entries were last complete.
CREATE TABLE search_marks (
    site_id  bigint PRIMARY KEY REFERENCES sites ON DELETE CASCADE,
    progress bigint NOT NULL, -- epoch + passes_done
    rules    bigint NOT NULL
) WITH (fillfactor = 70);

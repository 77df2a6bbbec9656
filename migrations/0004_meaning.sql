-- +goose Up

ALTER TABLE changes
    ADD value      json, -- the page's value before and after, where it changed
    ADD more_edits integer NOT NULL DEFAULT 0; -- how many edits the cap left out

-- A few lines that name the minor differences which the settlement counts.
ALTER TABLE settlements ADD mentions text[];

-- The pictures that pages show. Each is also a row of pages, with role 4 and its hash in text_hash.
CREATE TABLE pictures (
    site_id     bigint NOT NULL REFERENCES sites ON DELETE CASCADE,
    hash        bigint NOT NULL, -- of the picture as served
    data        bytea NOT NULL, -- a small copy, as JPEG or PNG
    fingerprint bytea NOT NULL DEFAULT '',
    stored_at   timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (site_id, hash)
);
ALTER TABLE pictures ALTER data SET STORAGE EXTERNAL;

-- How a version of a rendered page looked.
CREATE TABLE screenshots (
    page_id bigint NOT NULL,
    number  integer NOT NULL,
    data    bytea NOT NULL, -- PNG
    PRIMARY KEY (page_id, number)
);
ALTER TABLE screenshots ALTER data SET STORAGE EXTERNAL;

-- A watched page that has come to say noindex is still compared, but it is kept out of
-- search, and its changes from the public.
ALTER TABLE pages ADD noindex boolean NOT NULL DEFAULT false;
ALTER TABLE changes ADD noindex boolean NOT NULL DEFAULT false;

-- Both are 0 for a page that has not been read since schema 3.
ALTER TABLE pages
    ADD markup_hash bigint NOT NULL DEFAULT 0, -- of the bytes that the reader reads
    ADD said_hash   bigint NOT NULL DEFAULT 0; -- of what it made of them; also 0 if the page was stored unread

-- What memory held is no longer used; it is JSON from now on.
UPDATE pages SET memory = NULL WHERE memory IS NOT NULL;

ALTER TABLE passes ADD warning text NOT NULL DEFAULT ''; -- why the site is not fully watched, though its start page works

-- Places that were learnt to vary by themselves, and that someone wants reported all the same.
CREATE TABLE reported_places (
    site_id bigint NOT NULL REFERENCES sites ON DELETE CASCADE,
    place   bigint NOT NULL,
    PRIMARY KEY (site_id, place)
);

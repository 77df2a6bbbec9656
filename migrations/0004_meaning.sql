-- +goose Up

ALTER TABLE changes
    ADD value      json, -- the page's value before and after, where it changed
    ADD more_edits integer NOT NULL DEFAULT 0; -- how many edits the cap left out

-- A few lines that name the minor differences which the settlement counts.
ALTER TABLE settlements ADD mentions text[];

-- Small copies of the pictures that pages show, by a hash of the copy.
CREATE TABLE pictures (
    site_id bigint NOT NULL REFERENCES sites ON DELETE CASCADE,
    hash    bigint NOT NULL,
    data    bytea NOT NULL, -- JPEG or PNG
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

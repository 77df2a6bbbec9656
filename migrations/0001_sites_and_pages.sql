-- +goose Up

CREATE TABLE sites (
    id          bigint GENERATED ALWAYS AS IDENTITY (MAXVALUE 2147483646) PRIMARY KEY,
    name        text NOT NULL UNIQUE,
    url         text NOT NULL,
    source      text NOT NULL CHECK (source IN ('file', 'web', 'command')),
    keys        json, -- the settings of a site that is not from the file
    edited_at   timestamptz NOT NULL DEFAULT now(),
    next_run_at timestamptz DEFAULT now(),
    requested   boolean NOT NULL DEFAULT false, -- "check now"
    running     boolean NOT NULL DEFAULT false, -- pass number passes_done + 1 has begun
    passes_done integer NOT NULL DEFAULT 0,
    started_at  timestamptz, -- of the latest pass
    epoch       bigint NOT NULL DEFAULT 0, -- raised by each claim, to fence out an earlier holder's writes
    failing     boolean NOT NULL DEFAULT false, -- subscribers have been told of a failure that lasts
    state       json NOT NULL DEFAULT '{}' -- what passes have learnt; the monitor's own
) WITH (fillfactor = 70);

CREATE TABLE hosts (
    name       text PRIMARY KEY,
    not_before timestamptz NOT NULL
);

CREATE TABLE passes (
    site_id      bigint NOT NULL REFERENCES sites ON DELETE CASCADE,
    number       integer NOT NULL,
    started_at   timestamptz NOT NULL,
    active_at    timestamptz NOT NULL,
    finished_at  timestamptz,
    baseline     boolean NOT NULL,
    pages        integer NOT NULL,
    requests     integer NOT NULL,
    not_modified integer NOT NULL,
    bytes        bigint NOT NULL,
    saved_bytes  bigint NOT NULL,
    errors       integer NOT NULL,
    changes      integer NOT NULL,
    failure      text NOT NULL, -- why the start page could not be read
    notes        text[] NOT NULL, -- what was left out, and why
    PRIMARY KEY (site_id, number)
) WITH (fillfactor = 90);

-- A page's id is its site's id times 2^32 plus its number within the site, so a site is
-- one range of every table that is keyed by page. Those tables are written with COPY and
-- have no foreign keys, which would cost a query for each row.
CREATE TABLE pages (
    id            bigint PRIMARY KEY,
    key           bigint NOT NULL, -- hash of url, which can be too long for an index
    family        bigint NOT NULL, -- hash of the corner of the site that it is in
    body_hash     bigint NOT NULL,
    text_hash     bigint NOT NULL,
    links_hash    bigint NOT NULL,
    answered_by   bigint NOT NULL, -- key of the address that the validators belong to
    size          bigint NOT NULL,
    length        bigint NOT NULL, -- Content-Length as served, or -1
    version       integer NOT NULL, -- the latest; 0 if there is none
    depth         integer NOT NULL,
    strikes       integer NOT NULL, -- passes in a row that it failed
    role          smallint NOT NULL, -- 0 a page; else a sitemap, feed or asset
    arrival       smallint NOT NULL,
    probe         smallint NOT NULL,
    doubt         smallint NOT NULL,
    dormant       boolean NOT NULL, -- gone and no longer linked, so not checked
    reported      boolean NOT NULL, -- named in a `failing` change
    state         text NOT NULL, -- queued, watched, failing, removed or skipped
    url           text NOT NULL,
    title         text NOT NULL,
    reason        text NOT NULL, -- for its state
    content_type  text NOT NULL,
    etag          bytea,
    last_modified bytea,
    memory        bytea -- what its history has taught the comparison
);
CREATE INDEX pages_by_key ON pages (key);

-- What a check of an unchanged page leaves behind, packed 64 pages to a row.
CREATE TABLE checks (
    first_page_id bigint PRIMARY KEY,
    data          bytea NOT NULL
) WITH (fillfactor = 45);

CREATE TABLE links (
    page_id bigint PRIMARY KEY,
    data    bytea NOT NULL -- zstd; one link a line
);
ALTER TABLE links ALTER data SET STORAGE EXTERNAL;

CREATE TABLE versions (
    page_id      bigint NOT NULL,
    fetched_at   timestamptz NOT NULL,
    size         bigint NOT NULL,
    number       integer NOT NULL,
    content_type text NOT NULL,
    minor        text NOT NULL, -- why its difference was not news; empty if it was
    PRIMARY KEY (page_id, number)
);
CREATE INDEX versions_minor ON versions (page_id) WHERE minor <> '';

-- A body outlives its version for as long as another is compressed against it.
CREATE TABLE bodies (
    page_id bigint NOT NULL,
    number  integer NOT NULL,
    base    integer NOT NULL, -- the body that is its zstd dictionary; 0 if it stands alone
    data    bytea NOT NULL,
    PRIMARY KEY (page_id, number)
) WITH (toast_tuple_target = 8160);
ALTER TABLE bodies ALTER data SET STORAGE EXTERNAL;

-- Differences that are committed with their versions and not settled yet.
CREATE TABLE pending (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    page_id      bigint NOT NULL,
    detected_at  timestamptz NOT NULL,
    text_before  bigint NOT NULL,
    text_after   bigint NOT NULL,
    from_version integer NOT NULL,
    to_version   integer NOT NULL,
    kind         text NOT NULL,
    target       text NOT NULL, -- where it redirects to, or its rel=canonical
    difference   bytea
);
CREATE INDEX pending_by_page ON pending (page_id);

-- One round of settling: the changes that became visible together.
CREATE TABLE settlements (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    site_id    bigint NOT NULL REFERENCES sites ON DELETE CASCADE,
    pass       integer NOT NULL,
    settled_at timestamptz NOT NULL,
    changes    integer NOT NULL,
    minor      integer NOT NULL -- differences held back since the last settlement
);
CREATE INDEX settlements_by_site ON settlements (site_id, pass);

CREATE TABLE changes (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    settlement_id bigint NOT NULL,
    site_id       bigint NOT NULL,
    page_id       bigint NOT NULL, -- 0 for news of the site itself
    detected_at   timestamptz NOT NULL,
    from_version  integer NOT NULL, -- 0 where there is none
    to_version    integer NOT NULL,
    pages         integer NOT NULL,
    truncated     boolean NOT NULL,
    kind          text NOT NULL,
    url           text NOT NULL,
    title         text NOT NULL,
    from_url      text NOT NULL,
    reason        text NOT NULL,
    urls          text[],
    edits         json,
    whole_text    text NOT NULL -- for keywords; empty unless edits is truncated
);
CREATE INDEX changes_by_settlement ON changes (settlement_id);
CREATE INDEX changes_by_site ON changes (site_id, id);
CREATE INDEX changes_by_page ON changes (page_id);

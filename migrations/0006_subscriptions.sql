-- +goose Up

-- The page's price, or the number that its select or jq picks; NULL if it has none.
ALTER TABLE pages ADD value double precision;
CREATE INDEX pages_with_value ON pages (id) WHERE value IS NOT NULL;

-- Whether the site was public then. What was found in private stays private.
ALTER TABLE settlements ADD public boolean NOT NULL DEFAULT false;
UPDATE settlements SET public = true
WHERE changes > 0 AND (site_id IN (SELECT id FROM sites WHERE public) OR id IN (
    SELECT c.settlement_id FROM digests d
    JOIN subscriptions s ON s.id = d.subscription_id AND s.source = 'web'
    JOIN changes c ON c.id = ANY (d.change_ids)));

-- 'web' is someone who subscribed by themselves, and has a row for each schedule that they chose.
-- 'operator' was added on the pages or by the API.
ALTER TABLE subscriptions
    DROP CONSTRAINT subscriptions_source_check,
    ADD CONSTRAINT subscriptions_source_check CHECK (source IN ('file', 'web', 'operator')),
    DROP CONSTRAINT subscriptions_source_name_key,
    ADD keys         json, -- the settings of an operator's, but for its sites
    ADD private_hook boolean NOT NULL DEFAULT false, -- its webhook had a private address when it was entered
    ADD site_names   text[] NOT NULL DEFAULT '{}', -- what a file's `sites` names beyond that file's sites
    ADD needs_value  boolean NOT NULL DEFAULT false, -- it has `below` or `above`
    ADD valueless    bigint[] NOT NULL DEFAULT '{}'; -- the sites of which it was told that they have no value
CREATE UNIQUE INDEX subscriptions_by_name ON subscriptions (source, name) WHERE source <> 'web';
CREATE INDEX subscriptions_by_recipient ON subscriptions (recipient);

ALTER TABLE digests
    ADD mentions  text[], -- a few lines that name its minor differences
    ADD valueless bigint[]; -- the sites of which it says that they have no value

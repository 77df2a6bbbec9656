-- +goose Up

-- Kept here, and not only in the settings, because any process may deliver to the
-- web's subscribers, whichever sites its own file names.
ALTER TABLE sites ADD public boolean NOT NULL DEFAULT false;

-- The destination, kinds and keywords of a subscription from a file stay in that file.
CREATE TABLE subscriptions (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    source       text NOT NULL CHECK (source IN ('file', 'web')),
    name         text NOT NULL, -- from a file, its name or a hash of its destination; from the web, its address
    recipient    text NOT NULL, -- hash of its address; empty for a webhook
    left_by      text, -- the recipient that unsubscribed; it is off for as long as the two are equal
    site_ids     bigint[] NOT NULL,
    web_sites    boolean NOT NULL, -- it also wants every site that is added on the web
    schedule     text NOT NULL,
    next_at      timestamptz, -- when the schedule fires; NULL if there is none
    created_at   timestamptz NOT NULL,
    assembled_at timestamptz NOT NULL, -- when what it was owed was last taken
    counted_to   bigint NOT NULL, -- the last settlement whose minor differences a digest has counted
    UNIQUE (source, name)
) WITH (fillfactor = 70);

-- Settlements that a subscription has not had yet. A row is written with its
-- settlement, and deleted with the commit of the digest that holds its changes.
CREATE TABLE owed (
    subscription_id bigint NOT NULL REFERENCES subscriptions ON DELETE CASCADE,
    settlement_id   bigint NOT NULL REFERENCES settlements ON DELETE CASCADE,
    PRIMARY KEY (subscription_id, settlement_id)
);
CREATE INDEX owed_by_settlement ON owed (settlement_id);

--   pending --> sent
--    ^   \----> failed
--    \-- resend -/
CREATE TABLE digests (
    id              bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    subscription_id bigint NOT NULL REFERENCES subscriptions ON DELETE CASCADE,
    message_id      text NOT NULL, -- for webhook-id and Message-ID
    created_at      timestamptz NOT NULL,
    change_ids      bigint[] NOT NULL,
    changes         integer NOT NULL,
    minor           integer NOT NULL,
    part            integer NOT NULL, -- each part of a large webhook digest is a row
    parts           integer NOT NULL,
    state           text NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'sent', 'failed')),
    messages_sent   integer NOT NULL DEFAULT 0, -- of a digest that takes several chat messages
    attempts        integer NOT NULL DEFAULT 0,
    attempted_at    timestamptz,
    next_attempt_at timestamptz NOT NULL,
    held            boolean NOT NULL DEFAULT false, -- the receiver asked for next_attempt_at
    give_up_at      timestamptz NOT NULL,
    cause           text NOT NULL DEFAULT '' -- of the last failure
);
CREATE INDEX digests_by_subscription ON digests (subscription_id, id);
CREATE INDEX digests_unsent ON digests (state, subscription_id, id) WHERE state <> 'sent';

-- The changes that someone has yet to receive, which pruning must leave.
CREATE VIEW unsent_changes (id) AS
    SELECT id FROM changes WHERE settlement_id IN (SELECT settlement_id FROM owed)
    UNION
    SELECT unnest(change_ids) FROM digests WHERE state <> 'sent';

-- When each address last had a mail that no schedule asked for.
CREATE TABLE recipients (
    recipient text PRIMARY KEY,
    mailed_at timestamptz NOT NULL
);

-- Requests to subscribe, each with a confirmation link in the mail.
CREATE TABLE signups (
    id              bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    address         text NOT NULL,
    mailbox         text NOT NULL, -- what addresses that reach one person have in common
    site_ids        bigint[] NOT NULL,
    schedule        text NOT NULL,
    created_at      timestamptz NOT NULL,
    subscription_id bigint REFERENCES subscriptions ON DELETE CASCADE -- once it is confirmed
);

-- +goose Up

-- A site's page draws its values over time, which few changes have.
CREATE INDEX changes_with_value ON changes (site_id, page_id, id) WHERE value IS NOT NULL;

-- +goose Up

-- The page's price, or the number that its select or jq picks; NULL if it has none.
ALTER TABLE pages ADD value double precision;

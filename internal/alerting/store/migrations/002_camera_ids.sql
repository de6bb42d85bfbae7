-- +goose Up
-- A camera's first ID is its name, so no row changes.
ALTER TABLE kinds RENAME COLUMN camera TO camera_id;
ALTER TABLE activity RENAME COLUMN camera TO camera_id;

-- +goose Up
CREATE TABLE days (room TEXT NOT NULL, day TEXT NOT NULL, time INTEGER NOT NULL, json TEXT NOT NULL, UNIQUE (room, day));
CREATE INDEX days_by_time ON days (time);

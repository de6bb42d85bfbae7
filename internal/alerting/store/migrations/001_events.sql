-- +goose Up
-- Events are found by kind, which is their camera, action, rule and zone, so that
-- one index serves any mix of those filters.
CREATE TABLE kinds (kind INTEGER PRIMARY KEY, camera TEXT NOT NULL, action TEXT NOT NULL, rule TEXT NOT NULL, zone TEXT NOT NULL,
	UNIQUE (camera, action, rule, zone));
CREATE TABLE events (id INTEGER PRIMARY KEY, time INTEGER NOT NULL, kind INTEGER NOT NULL, open INTEGER NOT NULL, verdict TEXT NOT NULL, json TEXT NOT NULL);
CREATE INDEX by_time ON events (time);
CREATE INDEX by_kind ON events (kind, time);
CREATE INDEX by_verdict ON events (verdict, kind, time) WHERE verdict != '';
CREATE INDEX by_open ON events (time) WHERE open;
CREATE TABLE outbox (receiver TEXT NOT NULL, id TEXT NOT NULL, json TEXT NOT NULL, UNIQUE (receiver, id));
CREATE TABLE activity (slot INTEGER NOT NULL, camera TEXT NOT NULL, action TEXT NOT NULL, seconds REAL NOT NULL,
	PRIMARY KEY (slot, camera, action)) WITHOUT ROWID;
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- +goose Up
CREATE TABLE incidents (id INTEGER PRIMARY KEY, time INTEGER NOT NULL, open INTEGER NOT NULL, confirmed INTEGER NOT NULL, json TEXT NOT NULL);
CREATE INDEX incidents_by_time ON incidents (time);
CREATE INDEX incidents_by_open ON incidents (time) WHERE open;
CREATE INDEX incidents_by_confirmed ON incidents (time) WHERE confirmed;
CREATE TABLE log (id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, json TEXT NOT NULL);
CREATE INDEX log_by_time ON log (time);
CREATE TABLE coverage (day TEXT NOT NULL, room TEXT NOT NULL, name TEXT NOT NULL, since INTEGER NOT NULL, until INTEGER NOT NULL,
	watched REAL NOT NULL, paused REAL NOT NULL, pauses INTEGER NOT NULL, PRIMARY KEY (day, room)) WITHOUT ROWID;

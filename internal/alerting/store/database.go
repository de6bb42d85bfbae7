package store

import (
	"database/sql"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
)

const (
	// readers is how many queries may run at once. They never hold up a write.
	readers = 4
	// A write gives way after a quarter of a second to another program that has locked the file.
	writeOptions = "_synchronous=FULL&_busy_timeout=250&_txlock=immediate"
	readOptions  = "_busy_timeout=2000&_query_only=true"
)

// db is the connections to one database.
type db struct {
	write, read *sql.DB
	// trouble, in a stand-in, is why the file is not in use.
	trouble error
}

// pool connects at its first use.
func pool(address string, connections int) *sql.DB {
	p, _ := sql.Open("sqlite3", address) // fails only for an unknown driver
	p.SetMaxOpenConns(connections)
	return p
}

// openFile opens or makes a database, and brings it up to date. One that is opened alone keeps
// other programs out, and so can keep its log's index in memory, and needs no room on the disk.
func openFile(path string, alone bool) (*db, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	// SQLite would let other users read a new file, and would quietly open a read-only one.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	_ = file.Close() // nothing was written
	d := &db{}
	if alone {
		d.write = pool(address(path, writeOptions+"&_locking_mode=EXCLUSIVE"), 1)
		d.read = d.write
	} else {
		d.write, d.read = pool(address(path, writeOptions), 1), pool(address(path, readOptions), readers)
	}
	if err := d.prepare(); err != nil {
		return nil, errors.Join(err, d.close())
	}
	return d, nil
}

func (d *db) prepare() error {
	found := 0
	if err := d.write.QueryRow("PRAGMA user_version").Scan(&found); err != nil {
		return err
	}
	if err := refuseNewer(found); err != nil {
		return err
	}
	if _, err := d.write.Exec("PRAGMA journal_mode=WAL"); err != nil || found == version {
		return err
	}
	return migrate(d.write)
}

// close allows nil, and a second call.
func (d *db) close() error {
	if d == nil {
		return nil
	}
	return errors.Join(d.read.Close(), d.write.Close())
}

func (d *db) transact(do func(*sql.Tx) error) error {
	if d.trouble != nil {
		return d.trouble
	}
	tx, err := d.write.Begin()
	if err != nil {
		return err
	}
	if err := do(tx); err != nil {
		_ = tx.Rollback() // SQLite has often done so itself
		return err
	}
	return tx.Commit()
}

// peek returns a connection that changes nothing on the disk, not even the log of an unclean stop.
// whole is false if there is a log that it cannot read.
func peek(path string) (_ *sql.DB, whole bool) {
	ignored := isJunkLog(path + "-wal")
	// To read a log, SQLite needs its index. Where they are missing it would make both.
	if _, err := os.Stat(path + "-shm"); err == nil && !ignored {
		return pool(address(path, "mode=ro&readonly_shm=1&_busy_timeout=250"), 1), true
	}
	_, err := os.Stat(path + "-wal")
	return pool(address(path, "mode=ro&immutable=1"), 1), err != nil || ignored
}

// isJunkLog reports whether a write-ahead log has a header for which SQLite ignores all of it.
// A connection that may not write the log's index would retry such a log for ten seconds on every query.
func isJunkLog(path string) bool {
	const magic, leastPage, mostPage = 0x377f0682, 512, 65536 // the magic's last bit gives the byte order
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var header struct{ Magic, Format, PageSize uint32 }
	if binary.Read(file, binary.BigEndian, &header) != nil {
		return false
	}
	size := header.PageSize
	return header.Magic&^1 != magic || size < leastPage || size > mostPage || size&(size-1) != 0
}

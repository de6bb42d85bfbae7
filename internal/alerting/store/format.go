package store

import (
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"watchd/internal/datafile"
)

func address(path, options string) string {
	return (&url.URL{Scheme: "file", Path: path, RawQuery: options}).String()
}

func refuseNewer(found int) error {
	if found > version {
		return fmt.Errorf("the events have format %d, and this watchd reads format %d; %w", found, version, datafile.ErrNewer)
	}
	return nil
}

// CheckFormat refuses a store that a newer watchd wrote. Unlike Open, it leaves even the log
// of an unclean stop as it is. Any other fault is for Open to find.
func CheckFormat(dir string) error {
	path, err := filepath.Abs(filepath.Join(dir, File))
	if err != nil {
		return err
	}
	// To read a log, SQLite needs its index. Where they are missing it would make both.
	options := "immutable=1"
	if _, err := os.Stat(path + "-shm"); err == nil {
		options = "readonly_shm=1"
	}
	db, _ := sql.Open("sqlite3", address(path, "mode=ro&"+options)) // fails only for an unknown driver
	defer db.Close()
	found := 0
	_ = db.QueryRow("PRAGMA user_version").Scan(&found)
	if err := refuseNewer(found); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

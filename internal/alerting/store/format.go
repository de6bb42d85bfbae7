package store

import (
	"fmt"
	"net/url"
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

// CheckFormat refuses a store that a newer watchd wrote. It changes nothing, and leaves any other fault for Open to find.
func CheckFormat(dir string) error {
	path, err := filepath.Abs(filepath.Join(dir, File))
	if err != nil {
		return err
	}
	file, _ := peek(path)
	defer file.Close()
	found := 0
	_ = file.QueryRow("PRAGMA user_version").Scan(&found)
	if err := refuseNewer(found); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

package datafile

import (
	"encoding/json"
	"errors"
	"fmt"
)

// ErrNewer marks a file that a newer watchd wrote.
var ErrNewer = errors.New("upgrade watchd")

// WriteJSON replaces a private JSON file. The value gives its format's version in the field "format".
func WriteJSON(path string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return WritePrivate(path, append(text, '\n'))
}

// ReadJSON reads what WriteJSON wrote, in a format up to the one given.
func ReadJSON(path string, format int, value any) error {
	text, err := Read(path)
	if err != nil {
		return err
	}
	var head struct{ Format int }
	switch err = json.Unmarshal(text, &head); {
	case err != nil:
	case head.Format > format:
		return fmt.Errorf("%s has format %d, and this watchd reads format %d; %w", path, head.Format, format, ErrNewer)
	case head.Format < 1:
		err = errors.New("it names no format")
	default:
		err = json.Unmarshal(text, value)
	}
	if err != nil {
		return &DamageError{Path: path, Cause: err}
	}
	return nil
}

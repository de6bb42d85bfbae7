package config

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxNameLength = 64 // characters

// CheckName admits only names that mean the same in a URL, a file name, an MQTT topic and a spreadsheet.
func CheckName(name string) error {
	if n := utf8.RuneCountInString(name); n == 0 || n > maxNameLength {
		return fmt.Errorf("a name has from 1 to %d characters", maxNameLength)
	}
	for i, r := range name {
		switch {
		case unicode.IsLetter(r) || unicode.IsDigit(r):
		case i == 0:
			return fmt.Errorf("a name starts with a letter or a digit, not %q, because it is used in addresses and file names", r)
		case !unicode.IsMark(r) && !strings.ContainsRune(" -_.'’", r):
			return fmt.Errorf("a name cannot hold %q, because it is used in addresses and file names; use letters, digits, spaces and - _ . '", r)
		}
	}
	if strings.HasSuffix(name, " ") {
		return errors.New("a name cannot end with a space")
	}
	return nil
}

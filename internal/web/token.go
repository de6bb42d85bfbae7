package web

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

// TokenFile is the admin token's name in the state folder.
const TokenFile = "admin.token"

// minTokenLength, in characters, keeps a token that the user chose beyond guessing.
const minTokenLength = 16

// LoadToken returns the admin token in a state folder. The first call makes it.
func LoadToken(stateDir string) (string, error) {
	path := filepath.Join(stateDir, TokenFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		text = []byte(rand.Text() + "\n")
		err = renameio.WriteFile(path, text, 0o600, renameio.WithTempDir(stateDir))
	}
	if err != nil {
		return "", fmt.Errorf("the admin token: %w", err)
	}
	token := strings.TrimSpace(string(text))
	if len(token) < minTokenLength {
		return "", fmt.Errorf("%s: the token has fewer than %d characters; delete the file to get a new one", path, minTokenLength)
	}
	return token, nil
}

package access

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"watchd/internal/config"
	"watchd/internal/datafile"
)

// List returns the admin token, and then the others from the oldest on.
func (t *Tokens) List() (tokens []Token, err error) {
	grants, _, err := t.current()
	for _, g := range grants {
		tokens = append(tokens, g.Token)
	}
	return tokens, err
}

func named(name string) func(record) bool {
	return func(r record) bool { return strings.EqualFold(r.Name, name) }
}

// Create makes a token, and returns its secret, which is not kept.
func (t *Tokens) Create(name string, role Role) (token Token, secret string, err error) {
	if err := config.CheckName(name); err != nil {
		return Token{}, "", fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	token, secret = Token{name, role, time.Now().Truncate(time.Second)}, rand.Text()
	return token, secret, t.change(func(records []record) ([]record, error) {
		switch {
		case role != Admin && role != Carer && role != View:
			return nil, fmt.Errorf("%w: the role is %q, %q or %q", ErrInvalid, View, Carer, Admin)
		case strings.EqualFold(name, AdminName) || slices.ContainsFunc(records, named(name)):
			return nil, fmt.Errorf("%w: there is already one named %q", ErrInvalid, name)
		case len(records) >= maxTokens:
			return nil, fmt.Errorf("%w: there are %d, which is the limit", ErrInvalid, maxTokens)
		}
		return append(records, record{token, hash(secret)}), nil
	})
}

// Revoke ends a token, with its sessions and links. The admin token is replaced by a new one.
func (t *Tokens) Revoke(name string) error {
	if strings.EqualFold(name, AdminName) {
		defer t.refresh()
		return writeSecret(t.path(AdminFile), rand.Text())
	}
	return t.change(func(records []record) ([]record, error) {
		if !slices.ContainsFunc(records, named(name)) {
			return nil, ErrNoToken
		}
		return slices.DeleteFunc(records, named(name)), nil
	})
}

func (t *Tokens) change(edit func([]record) ([]record, error)) error {
	defer t.refresh()
	return locked(t.folder, func() error {
		records, err := t.read()
		if err == nil {
			records, err = edit(records)
		}
		if err != nil {
			return err
		}
		return datafile.WriteJSON(t.path(tokensFile), tokenList{format, records})
	})
}

func (t *Tokens) refresh() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.reread()
}

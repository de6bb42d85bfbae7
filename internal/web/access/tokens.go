package access

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"watchd/internal/datafile"
)

const (
	// AdminFile holds the one token that is kept in the clear, for programs on this machine.
	AdminFile = "admin.token"
	// AdminName is that token's name.
	AdminName = "admin"

	tokensFile = "tokens.json"
	keyFile    = "session.key"
	maxTokens  = 256
	// rereadEvery is how long a live viewer may outlast a token that another process has revoked.
	rereadEvery = 250 * time.Millisecond
)

// Role is what a token may do.
type Role string

// The roles.
const (
	Admin Role = "admin"
	// Carer may watch, answer incidents and pause cameras, and changes no setting.
	Carer Role = "carer"
	View  Role = "view"
)

// The reasons for refusing a change.
var (
	ErrInvalid = errors.New("cannot make that token")
	ErrNoToken = errors.New("there is no such token")
)

// Token describes a token, without its secret.
type Token struct {
	Name    string    `json:"name"`
	Role    Role      `json:"role"`
	Created time.Time `json:"created"`
}

// record is a token as it is stored. A secret has 130 random bits, so a fast hash is enough.
type record struct {
	Token
	Hash string `json:"sha256"`
}

type tokenList struct {
	Format int      `json:"format"`
	Tokens []record `json:"tokens"`
}

// Grant is a token that has been proved.
type Grant struct {
	record
	// Valid ends when the token is revoked, or the session signs out.
	Valid context.Context
	// Guessable says that the user chose the secret.
	Guessable bool
	revoke    context.CancelFunc
	session   string // its ID, if it was proved by one
}

// Tokens is a state folder's tokens. It is safe for concurrent use, and sees what other processes change.
type Tokens struct {
	folder string

	mu      sync.Mutex
	stamp   string // of the files as they were read
	trouble error  // with reading them
	admin   string
	key     string // empty until the disk has had room for one
	grants  []*Grant
	// spares stand in for secrets that could not be read or written, by their files' names.
	spares   map[string]string
	sessions sessions
}

// Open reads a state folder's tokens, and fails on any fault there. The first call makes the admin token.
func Open(folder string) (t *Tokens, err error) {
	t = &Tokens{folder: folder}
	_, err = t.read()
	if err := errors.Join(err, t.sessions.load(t.path(signedOutFile))); err != nil { // before anything is written beside a newer format
		return nil, err
	}
	if err := ensureSecret(t.path(AdminFile), rand.Text()); err != nil {
		return nil, fmt.Errorf("the admin token: %w", err)
	}
	if err = ensureSecret(t.path(keyFile), rand.Text()); err == nil {
		t.key, err = readSecret(t.path(keyFile))
	}
	if err == nil || noRoom(err) {
		_, _, err = t.current()
	}
	return t, err
}

func (t *Tokens) path(name string) string { return filepath.Join(t.folder, name) }

func hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

func same(a, b string) bool { return hmac.Equal([]byte(a), []byte(b)) }

// generated matches what rand.Text returns.
var generated = regexp.MustCompile(`^[A-Z2-7]{26,}$`)

// current returns the tokens as the files have them now. Those of a file that is gone or damaged count as revoked.
func (t *Tokens) current() (grants []*Grant, admin string, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if now := stamp(t.path(AdminFile), t.path(tokensFile)); now != t.stamp || t.trouble != nil {
		t.stamp = now
		t.reread()
	}
	return t.grants, t.admin, t.trouble
}

func (t *Tokens) reread() {
	records, listErr := t.read()
	admin, adminErr := readSecret(t.path(AdminFile))
	if adminErr == nil {
		delete(t.spares, AdminFile)
	}
	admin = cmp.Or(admin, t.spares[AdminFile])
	if t.admin, t.trouble = admin, errors.Join(adminErr, listErr); admin != "" {
		first := record{Token{Name: AdminName, Role: Admin}, hash(admin)}
		if info, err := os.Stat(t.path(AdminFile)); err == nil {
			first.Created = info.ModTime().Truncate(time.Second)
		}
		records = slices.Insert(records, 0, first)
	}
	old := slices.Clone(t.grants)
	t.grants = nil
	for _, r := range records {
		var g *Grant
		if i := slices.IndexFunc(old, func(g *Grant) bool { return g.Hash == r.Hash && g.Role == r.Role }); i >= 0 {
			g = old[i]
			old = slices.Delete(old, i, i+1)
		} else {
			g = &Grant{record: r, Guessable: r.Name == AdminName && !generated.MatchString(admin)}
			g.Valid, g.revoke = context.WithCancel(context.Background())
		}
		t.grants = append(t.grants, g)
	}
	for _, g := range old {
		g.revoke()
	}
}

func (t *Tokens) read() ([]record, error) {
	var list tokenList
	if err := datafile.ReadJSON(t.path(tokensFile), format, &list); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return list.Tokens, nil
}

// Follow ends the grants that another process revokes, and writes what the disk had refused, until ctx ends.
func (t *Tokens) Follow(ctx context.Context) {
	for ticks := time.Tick(rereadEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			t.saveSpares()
			t.sessions.save()
			_, _, _ = t.current() // Trouble tells of a fault
		}
	}
}

// Trouble returns what is wrong with the files, or nil.
func (t *Tokens) Trouble() error {
	_, _, err := t.current()
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.spares[keyFile] != "" {
		err = errors.Join(err, fmt.Errorf("cannot use %s, so sign-ins end when watchd stops", t.path(keyFile)))
	}
	return errors.Join(err, t.sessions.trouble())
}

func (t *Tokens) find(match func(*Grant) bool) *Grant {
	grants, _, _ := t.current()
	if i := slices.IndexFunc(grants, match); i >= 0 {
		return grants[i]
	}
	return nil
}

// Check returns the token that has a secret, or nil.
func (t *Tokens) Check(secret string) *Grant {
	sum := hash(strings.TrimSpace(secret))
	return t.find(func(g *Grant) bool { return same(g.Hash, sum) })
}

// AdminSecret returns what AdminFile holds.
func (t *Tokens) AdminSecret() string {
	_, admin, _ := t.current()
	return admin
}

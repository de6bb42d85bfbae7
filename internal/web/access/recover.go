package access

import (
	"crypto/rand"
	"errors"
	"maps"

	"watchd/internal/datafile"
)

// Recover is Open for the daemon, which must run whatever has become of the files, short of a newer
// format. It sets the damaged ones aside, and keeps in memory the secrets that it cannot store.
// Nothing that it cannot read lets anyone in.
func Recover(folder string) (*Tokens, error) {
	t := &Tokens{folder: folder, spares: map[string]string{}}
	_, listErr := t.read()
	sessionsErr := t.sessions.load(t.path(signedOutFile))
	for _, err := range []error{listErr, sessionsErr} {
		if errors.Is(err, datafile.ErrNewer) {
			return nil, err
		}
	}
	_, adminErr := readSecret(t.path(AdminFile))
	_, keyErr := readSecret(t.path(keyFile))
	for _, err := range []error{listErr, adminErr, keyErr} {
		setAsideIfDamaged(err)
	}
	// Without the list of sessions that have signed out, a new key must end them all. It comes first.
	if isDamage(sessionsErr) && writeSecret(t.path(keyFile), rand.Text()) == nil {
		setAsideIfDamaged(sessionsErr)
		sessionsErr = t.sessions.load(t.path(signedOutFile))
	}

	_ = ensureSecret(t.path(AdminFile), rand.Text()) // Trouble tells if there is none
	t.spares[AdminFile] = rand.Text()
	made := ensureSecret(t.path(keyFile), rand.Text())
	if t.key, keyErr = readSecret(t.path(keyFile)); keyErr != nil && !noRoom(made) || sessionsErr != nil {
		t.key = rand.Text()
		t.spares[keyFile] = t.key
	}
	t.refresh()
	return t, nil
}

func isDamage(err error) bool { return errors.As(err, new(*datafile.DamageError)) }

// setAsideIfDamaged takes the error from reading a file. One that cannot be moved stays, and is still not believed.
func setAsideIfDamaged(err error) {
	if damage, ok := errors.AsType[*datafile.DamageError](err); ok {
		_, _ = datafile.SetAside(damage.Path)
	}
}

// saveSpares writes the spare secrets whose files are missing, so that those who have signed in stay so.
func (t *Tokens) saveSpares() {
	t.mu.Lock()
	spares := maps.Clone(t.spares)
	t.mu.Unlock()
	for name, secret := range spares {
		if ensureSecret(t.path(name), secret) != nil {
			continue
		}
		if stored, _ := readSecret(t.path(name)); stored == secret {
			t.mu.Lock()
			delete(t.spares, name)
			t.mu.Unlock()
		}
	}
}

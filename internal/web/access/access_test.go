package access_test

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/internal/web/access"
)

func open(t *testing.T, folder string) *access.Tokens {
	tokens, err := access.Open(folder)
	require.NoError(t, err)
	return tokens
}

func TestFilesArePrivateHoldNoNamedSecretAndBelongToTheFoldersOwner(t *testing.T) {
	folder, owner := t.TempDir(), os.Geteuid()
	if owner == 0 { // as under sudo
		owner = 12345
		require.NoError(t, os.Chown(folder, owner, owner))
	}
	admin := open(t, folder).AdminSecret()
	_, secret, err := open(t, folder).Create("screen", access.View)
	require.NoError(t, err)
	require.Equal(t, access.View, open(t, folder).Check(secret).Role)
	require.Equal(t, access.Admin, open(t, folder).Check(admin).Role)
	require.Nil(t, open(t, folder).Check(""))

	files, _ := filepath.Glob(filepath.Join(folder, "*"))
	require.Len(t, files, 4)
	for _, file := range files {
		info, err := os.Stat(file)
		require.NoError(t, err)
		require.Equal(t, os.FileMode(0o600), info.Mode(), file)
		require.EqualValues(t, owner, info.Sys().(*syscall.Stat_t).Uid, file)
		text, _ := os.ReadFile(file)
		require.NotContains(t, string(text), secret)
	}
}

func TestBadNamesAndFilesAreRefusedUntouched(t *testing.T) {
	tokens := open(t, t.TempDir())
	_, _, err := tokens.Create("screen", access.View)
	require.NoError(t, err)
	for name, role := range map[string]access.Role{"Screen": access.View, "ADMIN": access.View, "": access.View, "a/b": access.View, "new": "root"} {
		_, _, err := tokens.Create(name, role)
		require.ErrorIs(t, err, access.ErrInvalid, name)
	}
	require.ErrorIs(t, tokens.Revoke("other"), access.ErrNoToken)

	folder := t.TempDir()
	for text, want := range map[string]string{`{"format":2,"tokens":{}}`: "has format 2, and this watchd reads format 1", `{"form`: "is damaged"} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, "tokens.json"), []byte(text), 0o600))
		_, err := access.Open(folder)
		require.ErrorContains(t, err, want)
		files, _ := os.ReadDir(folder)
		require.Len(t, files, 1)
	}
	folder = t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "admin.token"), []byte("\n"), 0o600))
	_, err = access.Open(folder)
	require.ErrorContains(t, err, "admin.token is damaged (it has fewer than 16 characters)")
}

func TestWritersAtTheSameTimeLoseNothing(t *testing.T) {
	folder := t.TempDir()
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() {
			if _, _, err := open(t, folder).Create(fmt.Sprint(i), access.View); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	list, err := open(t, folder).List()
	require.NoError(t, err)
	require.Len(t, list, 9)
}

func TestAnotherProcessRevokesAGrantThatIsInUse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder := t.TempDir()
		daemon := open(t, folder)
		go daemon.Follow(t.Context())
		_, secret, err := open(t, folder).Create("screen", access.View)
		require.NoError(t, err)
		screen, admin := daemon.Check(secret), daemon.Check(daemon.AdminSecret())
		require.NoError(t, open(t, folder).Revoke("screen"))
		time.Sleep(300 * time.Millisecond)
		require.Error(t, screen.Valid.Err())
		require.NoError(t, admin.Valid.Err())
	})
}

func own(t *testing.T, folder string, hosts ...string) *access.Certificate {
	c, err := access.OwnCertificate(folder, hosts)
	require.NoError(t, err)
	return c
}

func TestTheGeneratedCertificateStaysUntilANameIsAdded(t *testing.T) {
	folder := t.TempDir()
	first := own(t, folder).Fingerprint()
	require.Equal(t, first, own(t, folder).Fingerprint())
	named := own(t, folder, "watchd.example.org")
	require.NotEqual(t, first, named.Fingerprint())
	pair, _, _ := named.Current()
	trusted := x509.NewCertPool()
	trusted.AddCert(pair.Leaf)
	for _, host := range []string{"watchd.example.org", "localhost", "127.0.0.1"} {
		_, err := pair.Leaf.Verify(x509.VerifyOptions{DNSName: host, Roots: trusted, CurrentTime: time.Unix(60, 0)})
		require.NoError(t, err, "also before the clock is set")
	}
}

func TestTheGeneratedCertificateSuitsAppleDevicesWhateverTheClockSaid(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // whose clock begins in 2000
		folder := t.TempDir()
		first := own(t, folder, "box.local")
		pair, _, _ := first.Current()
		leaf := pair.Leaf
		require.True(t, leaf.NotBefore.Before(time.Date(2019, 7, 1, 0, 0, 0, 0, time.UTC)), "a later one may last only 825 days")
		require.Contains(t, leaf.DNSNames, "box.local")
		require.Equal(t, []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}, leaf.ExtKeyUsage)
		require.Equal(t, x509.ECDSAWithSHA256, leaf.SignatureAlgorithm)

		time.Sleep(50 * 365 * 24 * time.Hour)
		require.True(t, leaf.NotAfter.After(time.Now()))
		require.Equal(t, first.Fingerprint(), own(t, folder, "box.local").Fingerprint(), "phones would warn again")
		pair, _, _ = own(t, t.TempDir()).Current()
		require.Equal(t, leaf.NotBefore, pair.Leaf.NotBefore)
	})
}

func TestARenewalIsTakenUpOnceBothFilesAreThere(t *testing.T) {
	folder, next := t.TempDir(), t.TempDir()
	c, renewal := own(t, folder), own(t, next)
	old := c.Fingerprint()
	require.NoError(t, os.Rename(filepath.Join(next, "tls.crt"), filepath.Join(folder, "tls.crt")))
	pair, _, err := c.Current()
	require.Error(t, err)
	require.NotNil(t, pair)
	require.Equal(t, old, c.Fingerprint())
	require.NoError(t, os.Rename(filepath.Join(next, "tls.key"), filepath.Join(folder, "tls.key")))
	_, renewed, err := c.Current()
	require.NoError(t, err)
	require.True(t, renewed)
	require.Equal(t, renewal.Fingerprint(), c.Fingerprint())
}

func TestTheClientGivesItsTokenOnlyToTheDaemonsCertificate(t *testing.T) {
	folder := t.TempDir()
	_, err := access.Dial(folder)
	require.ErrorIs(t, err, access.ErrNotRunning)
	tokens, certificate := open(t, folder), own(t, folder)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Sent", r.Header.Get("Authorization"))
	}))
	pair, _, _ := certificate.Current()
	server.TLS = &tls.Config{Certificates: []tls.Certificate{*pair}}
	server.StartTLS()
	defer server.Close()
	get := func(fingerprint string) (string, error) {
		require.NoError(t, access.Address{URL: server.URL, Fingerprint: fingerprint}.Publish(folder))
		client, err := access.Dial(folder)
		require.NoError(t, err)
		response, err := client.Get(t.Context(), "/")
		if err != nil {
			return "", err
		}
		return response.Header.Get("Sent"), response.Body.Close()
	}
	sent, err := get(certificate.Fingerprint())
	require.NoError(t, err)
	require.Equal(t, "Bearer "+tokens.AdminSecret(), sent)
	_, err = get(own(t, t.TempDir()).Fingerprint())
	require.ErrorIs(t, err, access.ErrNotRunning)
}

package access_test

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/internal/datafile"
	"watchd/internal/web/access"
)

func recovered(t *testing.T, folder string) *access.Tokens {
	tokens, err := access.Recover(folder)
	require.NoError(t, err)
	return tokens
}

func signIn(tokens *access.Tokens, secret string) (cookie string) {
	return tokens.Issue(access.Session, tokens.Check(secret))
}

func resume(tokens *access.Tokens, cookie string) *access.Grant {
	grant, _ := tokens.Redeem(access.Session, cookie)
	return grant
}

func TestADamagedFileIsSetAsideAndLetsNobodyIn(t *testing.T) {
	for name, survivors := range map[string]struct{ admin, screen, session bool }{
		"tokens.json":     {admin: true},
		"admin.token":     {screen: true, session: true},
		"session.key":     {admin: true, screen: true},
		"signed-out.json": {admin: true, screen: true},
	} {
		for _, text := range []string{"", "\n", "{}", "short"} {
			folder := t.TempDir()
			tokens := recovered(t, folder)
			admin := tokens.AdminSecret()
			_, screen, err := tokens.Create("screen", access.View)
			require.NoError(t, err)
			session, ended := signIn(tokens, screen), signIn(tokens, admin)
			tokens.SignOut(resume(tokens, ended))
			require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))

			for range 2 {
				tokens = recovered(t, folder)
				require.NoError(t, tokens.Trouble())
				require.Nil(t, tokens.Check(text), name)
				require.Nil(t, resume(tokens, ended), name)
				require.Equal(t, survivors.admin, tokens.Check(admin) != nil, name)
				require.Equal(t, survivors.screen, tokens.Check(screen) != nil, name)
				require.Equal(t, survivors.session, resume(tokens, session) != nil, name)
				require.NotNil(t, resume(tokens, signIn(open(t, folder), tokens.AdminSecret())), "the command line agrees")
			}
			aside := datafile.SetAsideIn(folder)[name]
			require.Len(t, aside, 1)
			kept, err := os.ReadFile(filepath.Join(folder, aside[0]))
			require.NoError(t, err)
			require.Equal(t, text, string(kept))
		}
	}
}

func TestSecretsThatCannotBeStoredServeAndAreStoredLater(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder := filepath.Join(t.TempDir(), "not yet")
		tokens := recovered(t, folder)
		go tokens.Follow(t.Context())
		require.Error(t, tokens.Trouble())
		require.Nil(t, tokens.Check(""))
		kept, ended := signIn(tokens, tokens.AdminSecret()), signIn(tokens, tokens.AdminSecret())
		tokens.SignOut(resume(tokens, ended))

		require.NoError(t, os.Mkdir(folder, 0o700))
		time.Sleep(time.Second)
		require.NoError(t, tokens.Trouble())
		require.NotNil(t, resume(recovered(t, folder), kept))
		require.Nil(t, resume(recovered(t, folder), ended))
	})
}

func TestNoNumberOfSignOutsRevivesASession(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder := t.TempDir()
		tokens := recovered(t, folder)
		var ended []string
		for range 260 {
			cookie := signIn(tokens, tokens.AdminSecret())
			tokens.SignOut(resume(tokens, cookie))
			ended = append(ended, cookie)
		}
		tokens = recovered(t, folder)
		for _, cookie := range ended {
			require.Nil(t, resume(tokens, cookie))
		}
		require.NotNil(t, resume(tokens, signIn(tokens, tokens.AdminSecret())))
	})
}

func TestSigningOutEndsThatSessionsViewersOnly(t *testing.T) {
	tokens := recovered(t, t.TempDir())
	mine, other := signIn(tokens, tokens.AdminSecret()), signIn(tokens, tokens.AdminSecret())
	viewer, otherViewer := resume(tokens, mine), resume(tokens, other)
	tokens.SignOut(resume(tokens, mine))
	require.Error(t, viewer.Valid.Err())
	require.NoError(t, otherViewer.Valid.Err())
	require.NoError(t, tokens.Revoke(access.AdminName))
	require.Error(t, otherViewer.Valid.Err())
}

func TestADamagedGeneratedCertificateIsSetAside(t *testing.T) {
	folder := t.TempDir()
	own(t, folder)
	require.NoError(t, os.WriteFile(filepath.Join(folder, "tls.key"), nil, 0o600))
	require.Equal(t, own(t, folder).Fingerprint(), own(t, folder).Fingerprint())
	require.Len(t, datafile.SetAsideIn(folder)["tls.crt"], 1)
}

package access

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"syscall"

	"watchd/internal/datafile"
)

const addressFile = "daemon.json"

// ErrNotRunning says that no daemon is using a state folder.
var ErrNotRunning = errors.New("watchd is not running")

// Address tells programs on this machine where the daemon is.
type Address struct {
	Format int `json:"format"`
	// URL reaches it from this machine, and Page from a browser anywhere.
	URL  string `json:"url"`
	Page string `json:"page"`
	// Fingerprint is its certificate's, if it has one.
	Fingerprint string `json:"fingerprint,omitempty"`
}

// Publish writes the address into a state folder.
func (a Address) Publish(folder string) error {
	a.Format = format
	return datafile.WriteJSON(filepath.Join(folder, addressFile), a)
}

// Withdraw removes a state folder's address.
func Withdraw(folder string) {
	_ = os.Remove(filepath.Join(folder, addressFile)) // one that is left is as after a power cut
}

func readAddress(folder string) (a Address, err error) {
	if err = datafile.ReadJSON(filepath.Join(folder, addressFile), format, &a); errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w with the state folder %s; if it was started with --config or --state, give the same flag", ErrNotRunning, folder)
	}
	return a, WithSudoHint(err)
}

// WithSudoHint adds what to do to an error about a file that the user may not read.
func WithSudoHint(err error) error {
	if errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("%w; try again with sudo", err)
	}
	return err
}

// Client calls the daemon that uses a state folder, with its admin token.
type Client struct {
	Address
	folder, token string
}

// Dial finds the daemon that uses a state folder. It writes nothing.
func Dial(folder string) (c *Client, err error) {
	c = &Client{folder: folder}
	if c.Address, err = readAddress(folder); err == nil {
		c.token, err = readSecret(filepath.Join(folder, AdminFile))
	}
	return c, err
}

// Get fetches a path such as /api/cameras.
func (c *Client) Get(ctx context.Context, path string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.URL+path, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	pinned := &tls.Config{InsecureSkipVerify: true, VerifyConnection: c.verify} //nolint:gosec // verify is stricter
	response, err := (&http.Transport{TLSClientConfig: pinned, DisableKeepAlives: true}).RoundTrip(request)
	if errors.Is(err, syscall.ECONNREFUSED) {
		err = fmt.Errorf("%w at %s", ErrNotRunning, c.URL)
	}
	return response, err
}

// verify reads the fingerprint anew, since this very handshake may have made the daemon take up a renewal.
func (c *Client) verify(state tls.ConnectionState) error {
	address, err := readAddress(c.folder)
	if err == nil && address.Fingerprint != fingerprint(state.PeerCertificates[0].Raw) {
		err = fmt.Errorf("%w: another program has %s", ErrNotRunning, c.URL)
	}
	return err
}

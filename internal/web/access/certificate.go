package access

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"watchd/internal/datafile"
)

// fingerprint returns a certificate's SHA-256, as OpenSSL prints it.
func fingerprint(der []byte) string {
	return strings.ReplaceAll(fmt.Sprintf("% X", sha256.Sum256(der)), " ", ":")
}

// Certificate is a certificate and its key in two files, which may be renewed at any time.
type Certificate struct {
	file, keyFile string

	mu    sync.Mutex
	stamp string
	pair  *tls.Certificate
	// unsaved is a generated certificate and its key, in PEM, until they are on the disk.
	unsaved *[2][]byte
}

// LoadCertificate reads PEM files.
func LoadCertificate(file, keyFile string) (*Certificate, error) {
	c := &Certificate{file: file, keyFile: keyFile}
	_, _, err := c.Current()
	return c, err
}

// Current returns the last good pair. It reports a renewal, or a failed one, once.
func (c *Certificate) Current() (pair *tls.Certificate, renewed bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := stamp(c.file, c.keyFile)
	if now == c.stamp {
		return c.pair, false, nil
	}
	c.stamp = now
	loaded, err := tls.LoadX509KeyPair(c.file, c.keyFile)
	if err != nil {
		return c.pair, false, fmt.Errorf("cannot use the certificate %s with the key %s: %w", c.file, c.keyFile, err)
	}
	c.pair, c.unsaved = &loaded, nil
	return c.pair, true, nil
}

// Fingerprint returns that of the pair that Current last gave.
func (c *Certificate) Fingerprint() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return fingerprint(c.pair.Certificate[0])
}

// OwnCertificate returns the state folder's self-signed certificate. Browsers and programs pin it,
// so a new one is made only if there is none, or if it lacks one of the hosts.
// A damaged one is set aside. Where the disk takes no writes it returns one to use beside the error: the old one, or else one that is still to Save.
func OwnCertificate(folder string, hosts []string) (*Certificate, error) {
	file, keyFile := filepath.Join(folder, "tls.crt"), filepath.Join(folder, "tls.key")
	c, err := LoadCertificate(file, keyFile)
	if err == nil && !slices.ContainsFunc(hosts, func(host string) bool { return c.pair.Leaf.VerifyHostname(host) != nil }) {
		return c, nil
	}
	if _, unreadable := errors.AsType[*fs.PathError](err); err != nil && !unreadable {
		for _, path := range []string{keyFile, file} {
			_, _ = datafile.SetAside(path) // where that fails, so does Save
		}
	}
	fresh := &Certificate{file: file, keyFile: keyFile}
	if err := fresh.generate(append(ownNames(), hosts...)); err != nil {
		return nil, fmt.Errorf("making a certificate: %w", err)
	}
	if err = fresh.Save(); err != nil && c.pair != nil {
		return c, err
	}
	return fresh, err
}

// Save writes a generated certificate to its files, unless it is there.
func (c *Certificate) Save() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.unsaved == nil {
		return nil
	}
	err := datafile.WritePrivate(c.keyFile, c.unsaved[1])
	if err == nil {
		err = datafile.WritePrivate(c.file, c.unsaved[0])
	}
	if c.stamp = stamp(c.file, c.keyFile); err != nil {
		return fmt.Errorf("making a certificate: %w", err)
	}
	c.unsaved = nil
	return nil
}

func ownNames() []string {
	names := []string{"localhost", "127.0.0.1", "::1"}
	if host, err := os.Hostname(); err == nil {
		short, _, _ := strings.Cut(host, ".")
		names = append(names, host, short+".local")
	}
	addresses, _ := net.InterfaceAddrs() // without them, the names still work
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok && network.IP.IsGlobalUnicast() {
			names = append(names, network.IP.String())
		}
	}
	return names
}

func (c *Certificate) generate(hosts []string) error {
	// It is valid at any date: a box may start without a clock, and nobody visits to accept a renewal.
	// Apple's limit of 825 days holds only where NotBefore is after 1 July 2019 (support.apple.com/103769).
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "watchd " + rand.Text()[:8]}, // clients look trusted certificates up by name
		NotBefore:   time.Unix(0, 0),
		NotAfter:    time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC), // RFC 5280's "no expiry"
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},

		BasicConstraintsValid: true, // and no authority, so trusting it lets it vouch for no other site
	}
	for _, host := range slices.Compact(slices.Sorted(slices.Values(hosts))) {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return err
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return err
	}
	c.unsaved = &[2][]byte{
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}),
	}
	pair, err := tls.X509KeyPair(c.unsaved[0], c.unsaved[1])
	c.pair = &pair
	return err
}

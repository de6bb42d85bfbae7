package capture

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"strings"
)

// trust returns settings that accept only the certificate with the given fingerprint or,
// if there is none, those that the system trusts.
func trust(pin string) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12, CipherSuites: cipherSuites()}
	if pin == "" {
		return config, nil
	}
	// Browsers and openssl print fingerprints with spaces or colons.
	pin = strings.ToLower(strings.NewReplacer(":", "", " ", "").Replace(pin))
	if sum, err := hex.DecodeString(pin); err != nil || len(sum) != sha256.Size {
		return nil, errors.New("the fingerprint is not a SHA-256 sum of 64 hexadecimal digits")
	}
	config.InsecureSkipVerify = true // the pin below takes the place of the chain and the name
	config.VerifyConnection = func(state tls.ConnectionState) error {
		if found := fingerprint(state.PeerCertificates[0]); found != pin {
			return changedCertificateError(found)
		}
		return nil
	}
	return config, nil
}

// cipherSuites adds to Go's own choice the AES suites that it leaves out, above all those with RSA key
// exchange, which is all that many cameras have. Go offers them last.
func cipherSuites() (ids []uint16) {
	for _, suite := range append(tls.CipherSuites(), tls.InsecureCipherSuites()...) {
		if !suite.Insecure || strings.Contains(suite.Name, "_AES_") {
			ids = append(ids, suite.ID)
		}
	}
	return ids
}

func fingerprint(certificate *x509.Certificate) string {
	sum := sha256.Sum256(certificate.Raw)
	return hex.EncodeToString(sum[:])
}

// changedCertificateError holds the fingerprint of a certificate that is not the pinned one.
type changedCertificateError string

func (e changedCertificateError) Error() string {
	return "has another certificate than the pinned one; if you replaced it, set fingerprint: " + string(e)
}

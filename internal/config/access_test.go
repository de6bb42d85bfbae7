package config_test

import (
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"watchd/internal/config"
)

func TestTLSIsOnByDefaultOnAnyAddressButLoopback(t *testing.T) {
	host, _, _ := net.SplitHostPort(config.Default().Listen)
	for address, on := range map[string]bool{host: false, "::1": false, "0.0.0.0": true, "::": true, "192.168.1.5": true} {
		ip := net.ParseIP(address)
		require.Equal(t, on, config.Default().TLS.On(ip), address)
		require.False(t, config.TLS{Enabled: new(false)}.On(ip))
		require.True(t, config.TLS{Certificate: "box.crt"}.On(ip))
	}
}

func TestFaultsInAccessNameTheirKeyAndNoPassword(t *testing.T) {
	for text, want := range map[string]string{
		"tls: {certificate: a.crt}":                           `tls.certificate: needs "key"`,
		"tls: off":                                            `tls: expected keys such as "enabled: …"`,
		"trusted_proxies: [nginx]":                            `trusted_proxies: "nginx" is not an IP address`,
		"allowed_hosts: [a.org, 'https://b.org']":             "allowed_hosts: entry 2 is not a host's name",
		"webrtc: {port: 70000}":                               "webrtc.port: must be a port number",
		"webrtc: {addresses: box.example.org}":                `webrtc.addresses: "box.example.org" is not an IP address`,
		"webrtc: {turn: 'turn:box.example.org'}":              "webrtc.turn: needs turn_secret",
		"webrtc: {turn: 'turn:me:hunter2@a', turn_secret: x}": "webrtc.turn: must be like turn:",
		"webrtc: {turn_password: hunter2}":                    `webrtc: needs "turn"`,
	} {
		_, err := config.Parse("c.yaml", []byte("cameras: {}\n"+text))
		require.ErrorContains(t, err, "c.yaml:2: "+want)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestTheStateFolderIsFoundInAFileThatDoesNotLoad(t *testing.T) {
	file := filepath.Join(t.TempDir(), "c.yaml")
	for _, text := range []string{"{state_dir: data, sorce: x}", "cameras: [\r\nstate_dir: 'data' # here\r\n", "a: 1\na: 2\nstate_dir: data"} {
		require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
		folder, err := config.StateDirOf(file)
		require.NoError(t, err)
		require.Equal(t, filepath.Join(filepath.Dir(file), "data"), folder, text)
	}
}

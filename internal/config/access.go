package config

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strings"

	"github.com/pion/stun/v4"
	"golang.org/x/net/idna"
)

// TLS says whether the HTTP port is encrypted, and with which certificate.
type TLS struct {
	Enabled     *bool  `yaml:"enabled" want:"true or false" doc:"The default is true on any address but loopback, and with a certificate."`
	Certificate string `yaml:"certificate" doc:"A PEM file with the certificate and its chain, in place of a generated one."`
	Key         string `yaml:"key" doc:"A PEM file with the certificate's private key."`
}

func (t *TLS) check() (key string, err error) {
	switch {
	case t.Certificate != "" && t.Key == "":
		return "certificate", errors.New(`needs "key", the file with its private key`)
	case t.Certificate == "" && t.Key != "":
		return "key", errors.New(`needs "certificate", the file with its certificate`)
	}
	return "", nil
}

// On reports whether a port on this address is encrypted.
func (t TLS) On(address net.IP) bool {
	if t.Enabled != nil {
		return *t.Enabled
	}
	return t.Certificate != "" || !address.IsLoopback()
}

// WebRTC says how browsers reach the video where the machine's own addresses do not do.
type WebRTC struct {
	Port      uint16 `yaml:"port" want:"a port number, such as 8471" restart:"true" doc:"The UDP port. The default has the HTTP port's number."`
	Addresses Names  `yaml:"addresses" want:"a list of addresses, such as [203.0.113.5]" doc:"IP addresses that are forwarded to the UDP port, each with a port if that differs."`

	TURN         Names  `yaml:"turn" want:"a list of servers, such as [turn:turn.example.org:3478]" doc:"The addresses of a TURN server."`
	TURNUsername string `yaml:"turn_username" secret:"true" doc:"The user name for the TURN server."`
	TURNPassword string `yaml:"turn_password" secret:"true" doc:"The password for the TURN server."`
	TURNSecret   string `yaml:"turn_secret" secret:"true" doc:"The TURN server's shared secret, in place of a user name and password."`
}

func (w *WebRTC) check() (key string, err error) {
	if _, err := w.Announced(); err != nil {
		return "addresses", err
	}
	for _, server := range w.TURN {
		uri, err := stun.ParseURI(server)
		if err != nil || uri.Scheme != stun.SchemeTypeTURN && uri.Scheme != stun.SchemeTypeTURNS || strings.ContainsAny(server, "@/ ") {
			return "turn", errors.New("must be like turn:turn.example.org:3478 or turns:turn.example.org:443?transport=tcp")
		}
	}
	switch login := w.TURNUsername != "" || w.TURNPassword != ""; {
	case len(w.TURN) == 0 && (login || w.TURNSecret != ""):
		return "", errors.New(`needs "turn", with the server that the login is for`)
	case login && w.TURNSecret != "":
		return "turn_secret", errors.New("takes the place of turn_username and turn_password; give one or the other")
	case len(w.TURN) > 0 && w.TURNSecret == "" && (w.TURNUsername == "" || w.TURNPassword == ""):
		return "turn", errors.New("needs turn_secret, or turn_username and turn_password")
	}
	return "", nil
}

// Announced returns the addresses. One without a port has port 0.
func (w *WebRTC) Announced() (addresses []netip.AddrPort, err error) {
	for _, text := range w.Addresses {
		address, err := netip.ParseAddrPort(text)
		if err != nil {
			ip, _ := netip.ParseAddr(text) // not valid if it fails
			address = netip.AddrPortFrom(ip, 0)
		}
		if ip := address.Addr(); !ip.IsValid() || ip.IsUnspecified() || ip.Zone() != "" {
			return nil, fmt.Errorf("%q is not an IP address, such as 203.0.113.5 or 203.0.113.5:8470", text)
		}
		addresses = append(addresses, address)
	}
	return addresses, nil
}

// Proxies returns the networks whose forwarded headers are believed.
func (c *Config) Proxies() (networks []netip.Prefix, err error) {
	for _, text := range c.TrustedProxies {
		network, err := netip.ParsePrefix(text)
		if ip, ipErr := netip.ParseAddr(text); ipErr == nil {
			network, err = ip.Unmap().Prefix(ip.Unmap().BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("%q is not an IP address or a network, such as 127.0.0.1 or 172.17.0.0/16", text)
		}
		networks = append(networks, network)
	}
	return networks, nil
}

// HostName returns a host as browsers send it, without any port.
func HostName(host string) string {
	if net.ParseIP(host) == nil {
		host = (&url.URL{Host: host}).Hostname()
	}
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii
	}
	return strings.ToLower(strings.TrimSuffix(host, "."))
}

// Hosts returns the names by which the user reaches the page.
func (c *Config) Hosts() (hosts []string) {
	listen, _, _ := net.SplitHostPort(c.Listen)
	if listen != "" && net.ParseIP(listen) == nil && hostName.MatchString(HostName(listen)) {
		hosts = append(hosts, HostName(listen))
	}
	if page, err := url.Parse(c.PublicURL); err == nil && page.Host != "" {
		hosts = append(hosts, HostName(page.Host))
	}
	for _, host := range c.AllowedHosts {
		hosts = append(hosts, HostName(host))
	}
	return hosts
}

var hostName = regexp.MustCompile(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)

func (c *Config) checkAccess() (key string, err error) {
	for i, host := range c.AllowedHosts {
		if name := HostName(host); !hostName.MatchString(name) && net.ParseIP(name) == nil {
			return "allowed_hosts", fmt.Errorf("entry %d is not a host's name, such as watchd.example.org", i+1)
		}
	}
	_, err = c.Proxies()
	return "trusted_proxies", err
}

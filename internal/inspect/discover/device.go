package discover

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// usualService is the path that ONVIF prescribes for the device service.
const usualService = "/onvif/device_service"

// Device is an ONVIF camera or recorder.
type Device struct {
	// Name and Model are as the device gave them, if it did.
	Name, Model string
	service     *url.URL
}

// At returns the device at a host, with or without a port, or at the address of its device service.
func At(address string) (Device, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	service, err := url.Parse(address)
	if err != nil || strings.Contains(address, "@") || service.Hostname() == "" || service.Scheme != "http" && service.Scheme != "https" {
		return Device{}, errors.New("name a camera as 192.0.2.10, 192.0.2.10:8000 or https://192.0.2.10, without a password")
	}
	if service.Path == "" || service.Path == "/" {
		service.Path = usualService
	}
	return Device{service: service}, nil
}

// Address returns the shortest text that At takes for the device. It is safe to paste into a shell.
func (d Device) Address() string {
	address := strings.TrimSuffix(strings.TrimPrefix(d.service.String(), "http://"), usualService)
	return escape(address, ".:/-_%")
}

// onHost returns an address that a device gave, moved to the given host and without any password.
// It returns nil unless the address has one of the schemes.
func onHost(address, host string, schemes ...string) *url.URL {
	const longest = 2000
	moved, err := url.Parse(strings.TrimSpace(address))
	if err != nil || len(address) > longest || !slices.Contains(schemes, moved.Scheme) || moved.Opaque != "" {
		return nil
	}
	port := moved.Port()
	if number, _ := strconv.ParseUint(port, 10, 64); port != "" && (number == 0 || number > 65535) {
		return nil
	}
	moved.User, moved.Fragment, moved.Host = nil, "", strings.TrimSuffix(net.JoinHostPort(host, port), ":")
	return moved
}

// escape percent-encodes every byte of an address but letters, digits and those in kept.
func escape(address, kept string) string {
	var escaped strings.Builder
	for _, b := range []byte(address) {
		if 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || strings.IndexByte(kept, b) >= 0 {
			escaped.WriteByte(b)
		} else {
			fmt.Fprintf(&escaped, "%%%02X", b)
		}
	}
	return escaped.String()
}

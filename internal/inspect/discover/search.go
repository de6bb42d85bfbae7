// Package discover finds ONVIF cameras and webcams, and words them as configuration.
//
// Anything on the network can answer a search, so a search uses no password, and nothing that
// a device says leads to another host. All text from a device is made harmless before it is shown.
package discover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"golang.org/x/net/ipv4"
)

const (
	// Everyone is WS-Discovery's multicast group.
	Everyone = "239.255.255.250"

	searchPort = "3702"
	// searchRepeats makes up for lost datagrams.
	searchRepeats = 3
	// maxDevices is the most that one search lists.
	maxDevices = 256
)

const searchMessage = `<?xml version="1.0" encoding="UTF-8"?>
<s:Envelope xmlns:s="http://www.w3.org/2003/05/soap-envelope" xmlns:a="http://schemas.xmlsoap.org/ws/2004/08/addressing"` +
	` xmlns:d="http://schemas.xmlsoap.org/ws/2005/04/discovery" xmlns:dn="http://www.onvif.org/ver10/network/wsdl"><s:Header>` +
	`<a:Action>http://schemas.xmlsoap.org/ws/2005/04/discovery/Probe</a:Action><a:MessageID>%s</a:MessageID>` +
	`<a:ReplyTo><a:Address>http://schemas.xmlsoap.org/ws/2004/08/addressing/role/anonymous</a:Address></a:ReplyTo>` +
	`<a:To>urn:schemas-xmlsoap-org:ws:2005:04:discovery</a:To></s:Header>` +
	`<s:Body><d:Probe><d:Types>dn:NetworkVideoTransmitter</d:Types></d:Probe></s:Body></s:Envelope>`

// Search asks each of some IPv4 hosts or multicast groups, with or without a port, who is a camera.
// It returns those who answer within wait, in the order of their addresses.
func Search(ctx context.Context, ask []string, wait time.Duration) ([]Device, error) {
	var targets []*net.UDPAddr
	local := &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)}
	for _, address := range ask {
		if !strings.Contains(address, ":") {
			address = net.JoinHostPort(address, searchPort)
		}
		target, err := net.ResolveUDPAddr("udp4", address)
		if err != nil || target.IP == nil {
			return nil, errors.New("the address to ask must be an IPv4 address or a host's name, with or without a port")
		}
		if targets = append(targets, target); !target.IP.IsLoopback() {
			local = nil
		}
	}
	conn, err := net.ListenUDP("udp4", local)
	if err != nil {
		return nil, fmt.Errorf("cannot search for cameras: %w", err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	message, found := fmt.Appendf(nil, searchMessage, uuid.New().URN()), map[string]Device{}
	for range searchRepeats {
		for _, target := range targets {
			if err := send(conn, message, target); err != nil {
				return nil, cmp.Or(ctx.Err(), fmt.Errorf("cannot ask %s: %w", target, err))
			}
		}
		_ = conn.SetReadDeadline(time.Now().Add(wait / searchRepeats)) // it fails only once ctx has ended
		if err := collect(conn, found); err != nil {
			return nil, err
		}
	}
	var devices []Device
	for _, address := range slices.Sorted(maps.Keys(found)) {
		devices = append(devices, found[address])
	}
	return devices, ctx.Err()
}

// send sends a multicast on every network, because cameras often have one of their own.
func send(conn *net.UDPConn, message []byte, to *net.UDPAddr) error {
	if !to.IP.IsMulticast() {
		_, err := conn.WriteToUDP(message, to)
		return err
	}
	networks, err := net.Interfaces()
	if err != nil {
		return err
	}
	err = errors.New("no network takes a multicast")
	for _, network := range networks {
		if needed := net.FlagRunning | net.FlagMulticast; network.Flags&needed == needed {
			if _, failure := ipv4.NewPacketConn(conn).WriteTo(message, &ipv4.ControlMessage{IfIndex: network.Index}, to); failure == nil {
				err = nil
			}
		}
	}
	return err
}

// collect reads answers until the connection's deadline.
func collect(conn *net.UDPConn, found map[string]Device) error {
	datagram := make([]byte, 1<<16)
	for {
		n, from, err := conn.ReadFromUDPAddrPort(datagram)
		if err != nil {
			return nil //nolint:nilerr // the time is up
		}
		for _, device := range parseMatches(datagram[:n], from.Addr().Unmap()) {
			if found[device.service.Host] = device; len(found) > maxDevices {
				return fmt.Errorf("more than %d devices answer, which is the limit; ask single addresses", maxDevices)
			}
		}
	}
}

// parseMatches returns the devices in an answer. Each is placed at the address that the answer
// came from, whatever it claims: cameras state stale addresses, and impostors those of others.
func parseMatches(answer []byte, from netip.Addr) (devices []Device) {
	var envelope struct {
		Matches []struct{ Scopes, XAddrs string } `xml:"Body>ProbeMatches>ProbeMatch"`
	}
	if decode(answer, &envelope) != nil {
		return nil
	}
	for _, match := range envelope.Matches {
		device := Device{Name: scope(match.Scopes, "name"), Model: scope(match.Scopes, "hardware")}
		for address := range strings.FieldsSeq(match.XAddrs) {
			if service := onHost(address, from.String(), "http", "https"); service != nil && (device.service == nil || service.Scheme == "http") {
				device.service = service
			}
		}
		if device.service != nil {
			devices = append(devices, device)
		}
	}
	return devices
}

// scope returns the value of one of ONVIF's scopes.
func scope(scopes, name string) string {
	for field := range strings.FieldsSeq(scopes) {
		if value, ok := strings.CutPrefix(field, "onvif://www.onvif.org/"+name+"/"); ok {
			plain, _ := url.PathUnescape(value)
			return cmp.Or(plain, value)
		}
	}
	return ""
}

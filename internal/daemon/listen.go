package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"syscall"

	"watchd/stream"
)

// listen opens TCP for HTTP, and UDP for WebRTC: the same number, unless udpPort gives another.
func listen(sockets net.ListenConfig, address string, udpPort int) (net.Listener, *stream.WebRTC, error) {
	listener, err := sockets.Listen(context.Background(), "tcp", address)
	if err != nil {
		return nil, nil, listenError("TCP", address, err)
	}
	bound := listener.Addr().(*net.TCPAddr)
	udp := net.UDPAddr{IP: bound.IP, Port: cmp.Or(udpPort, bound.Port), Zone: bound.Zone}
	if _, port, _ := net.SplitHostPort(address); port == "0" {
		udp.Port = udpPort // the free TCP port may be taken in UDP
	}
	conn, err := sockets.ListenPacket(context.Background(), "udp", udp.String())
	if err != nil && udpPort != 0 {
		return nil, nil, errors.Join(fmt.Errorf("webrtc.port: %w; choose another", err), listener.Close())
	}
	if err != nil {
		return nil, nil, errors.Join(listenError("UDP", address, err), listener.Close())
	}
	webrtc, err := stream.NewWebRTC(conn.(*net.UDPConn))
	if err != nil {
		return nil, nil, errors.Join(err, conn.Close(), listener.Close())
	}
	return listener, webrtc, nil
}

// evenIfAbsent binds an address that the machine does not have at present. It serves once the network gives it back.
var evenIfAbsent = net.ListenConfig{Control: func(_, _ string, socket syscall.RawConn) error {
	return socket.Control(func(fd uintptr) {
		_ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_IP, syscall.IP_FREEBIND, 1) // without it, bind names the fault
	})
}}

func listenError(protocol, address string, err error) error {
	const advice = "choose another with --listen or the listen key"
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return fmt.Errorf("cannot listen on %s: the %s port is already in use; stop the program that has it, or %s", address, protocol, advice)
	case errors.Is(err, syscall.EADDRNOTAVAIL):
		return fmt.Errorf("cannot listen on %s: this machine does not have that address; %s", address, advice)
	}
	return fmt.Errorf("cannot listen on %s: %w; %s", address, errors.Unwrap(err), advice)
}

// reachable returns a host and port for a link. Where the daemon listens on every
// address, the one on the local network serves both this machine and a phone.
func reachable(bound *net.TCPAddr) string {
	if !bound.IP.IsUnspecified() {
		return bound.String()
	}
	host := "127.0.0.1"
	addresses, _ := net.InterfaceAddrs() // without them, loopback still works
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok && network.IP.To4() != nil && network.IP.IsPrivate() {
			host = network.IP.String()
			break
		}
	}
	return net.JoinHostPort(host, strconv.Itoa(bound.Port))
}

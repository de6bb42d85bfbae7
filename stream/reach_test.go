package stream_test

import (
	"net"
	"net/netip"
	"testing"

	"github.com/pion/webrtc/v4"
	"github.com/stretchr/testify/require"

	"watchd/stream"
)

func TestASilentTURNServerLeavesTheOtherWaysOpen(t *testing.T) {
	silent, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	defer silent.Close()
	s, server := newSource(t), newServer(t)
	_, offer := newPeer(t, webrtc.RTPCodecTypeVideo)
	_, answer, err := server.Answer(t.Context(), s.Stream, stream.Beside, offer, stream.Reach{
		Addresses: []netip.AddrPort{netip.MustParseAddrPort("127.0.0.2:0")},
		TURN:      []webrtc.ICEServer{{URLs: []string{"turn:" + silent.LocalAddr().String()}, Username: "box", Credential: "secret"}},
	})
	require.NoError(t, err)
	require.Regexp(t, `127\.0\.0\.2 [1-9]\d+ typ host\r\na=candidate:.* 127\.0\.0\.1 \d+ typ host`, answer)
}

package stream

import (
	"cmp"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"github.com/pion/webrtc/v4"
)

// gatherPatience is how long an answer waits for a TURN server. One that is down must not keep out those who need none.
const gatherPatience = 2 * time.Second

// Reach gives players ways to the UDP port beside the machine's own addresses. The zero value gives none.
type Reach struct {
	// Addresses are forwarded to the port, by a router or a container's host. Port 0 stands for the same number.
	Addresses []netip.AddrPort
	// TURN servers relay for a port that cannot be reached at all.
	TURN []webrtc.ICEServer
}

// announce adds the addresses to an answer's candidates. The port knows a session by its
// ICE user name, whichever address a packet was sent to, so the agent need not hear of them.
func (r Reach) announce(answer string, port int) string {
	const priority = 100<<24 | 65535<<8 | 255 // RFC 8445's for an address outside a NAT: below a direct one, above a relay
	var lines strings.Builder
	for i, address := range r.Addresses {
		fmt.Fprintf(&lines, "a=candidate:announced%d 1 udp %d %s %d typ host\r\n", i, priority-i<<8, address.Addr(), cmp.Or(int(address.Port()), port))
	}
	return strings.Replace(answer, "a=candidate:", lines.String()+"a=candidate:", 1)
}

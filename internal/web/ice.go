package web

import (
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/pion/stun/v4"
	"github.com/pion/turn/v5"
	"github.com/pion/webrtc/v4"

	"watchd/stream"
)

// turnLife is how long a login made from turn_secret lasts. A viewer who stays longer connects anew.
const turnLife = 24 * time.Hour

// reach returns the configuration's ways to the video, as they are now.
func (s *Server) reach() stream.Reach {
	settings := s.Config().WebRTC
	addresses, _ := settings.Announced() // the configuration has been checked
	reach := stream.Reach{Addresses: addresses}
	username, password := settings.TURNUsername, settings.TURNPassword
	if settings.TURNSecret != "" {
		username, password, _ = turn.GenerateLongTermTURNRESTCredentials(settings.TURNSecret, "watchd", turnLife) // hashing cannot fail
	}
	if len(settings.TURN) > 0 {
		reach.TURN = []webrtc.ICEServer{{URLs: settings.TURN, Username: username, Credential: password}}
	}
	return reach
}

// serveICE tells a player which servers to use. A fixed password stays here: the player then
// only asks the server for its own public address, which watchd's relay lets in.
func (s *Server) serveICE(w http.ResponseWriter, _ *http.Request) {
	settings, servers := s.Config().WebRTC, []webrtc.ICEServer{}
	if settings.TURNSecret != "" {
		servers = append(servers, s.reach().TURN...)
	}
	for _, server := range settings.TURN {
		if uri, err := stun.ParseURI(server); err == nil && settings.TURNSecret == "" && uri.Scheme == stun.SchemeTypeTURN {
			servers = append(servers, webrtc.ICEServer{URLs: []string{"stun:" + net.JoinHostPort(uri.Host, strconv.Itoa(uri.Port))}})
		}
	}
	reply(w, http.StatusOK, servers)
}

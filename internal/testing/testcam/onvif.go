package testcam

import (
	"crypto/sha1" //nolint:gosec // WS-Security prescribes it
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Profile is one stream of an ONVIF device. Its text is put into XML as it is.
type Profile struct {
	Channel, Encoding string
	Width, Height     int
	URI               string
}

// ONVIF is a stand-in for a camera's ONVIF services, on loopback. It claims an address that is not its own.
type ONVIF struct {
	Profiles []Profile
	// Scopes are given in answer to a search.
	Scopes string
	// Login, if set, is demanded: by HTTP if it has challenges, and else as a WS-UsernameToken.
	Login *Login
	// Ahead is how far its clock is off. It refuses a token that is 5 s from that.
	Ahead time.Duration
	// Media2 gives it the second media service, and NoMedia1 takes away the first, which lists no H.265.
	Media2, NoMedia1 bool

	// Host is where it serves, and Searches where it answers a search. Start sets them.
	Host, Searches string
	// Signed counts the requests that carried any credentials.
	Signed atomic.Int64

	nonces sync.Map
}

// Start serves until the test ends.
func (o *ONVIF) Start(t testing.TB) *ONVIF {
	t.Helper()
	server := httptest.NewServer(o)
	t.Cleanup(server.Close)
	conn, err := net.ListenPacket("udp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	o.Host, o.Searches = server.Listener.Addr().String(), conn.LocalAddr().String()
	var answering sync.WaitGroup
	answering.Go(func() { o.answerSearches(conn) })
	t.Cleanup(answering.Wait)
	t.Cleanup(func() { _ = conn.Close() })
	return o
}

// claimed is another loopback address, where nothing listens, so that a client that believes it reaches nothing.
func (o *ONVIF) claimed() string {
	return "http://" + strings.Replace(o.Host, "127.0.0.1", "127.0.0.2", 1)
}

func envelope(body string) []byte {
	return []byte(`<?xml version="1.0"?><e:Envelope xmlns:e="http://www.w3.org/2003/05/soap-envelope" xmlns:t="urn:t"><e:Body>` + body + `</e:Body></e:Envelope>`)
}

func (o *ONVIF) answerSearches(conn net.PacketConn) {
	for datagram := make([]byte, 4096); ; {
		n, from, err := conn.ReadFrom(datagram)
		if err != nil {
			return
		}
		var search struct {
			ID    string `xml:"Header>MessageID"`
			Types string `xml:"Body>Probe>Types"`
		}
		if xml.Unmarshal(datagram[:n], &search) == nil && search.ID != "" && strings.HasSuffix(search.Types, ":NetworkVideoTransmitter") {
			_, _ = conn.WriteTo([]byte("noise"), from)
			_, _ = conn.WriteTo(envelope(fmt.Sprintf(`<t:ProbeMatches><t:ProbeMatch><t:Scopes>%s</t:Scopes><t:XAddrs>%s/onvif/device_service</t:XAddrs></t:ProbeMatch></t:ProbeMatches>`,
				o.Scopes, o.claimed())), from)
		}
	}
}

type soapRequest struct {
	Token struct{ Username, Password, Nonce, Created string } `xml:"Header>Security>UsernameToken"`
	Body  struct {
		Operation struct {
			XMLName      xml.Name
			ProfileToken int
		} `xml:",any"`
	}
}

func (o *ONVIF) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request soapRequest
	body, _ := io.ReadAll(r.Body)
	if xml.Unmarshal(body, &request) != nil {
		http.Error(w, "not XML", http.StatusBadRequest)
		return
	}
	if request.Token.Password != "" || r.Header.Get("Authorization") != "" {
		o.Signed.Add(1)
	}
	fault := func(code string) {
		w.WriteHeader(http.StatusBadRequest)
		_, _ = w.Write(envelope(`<e:Fault><e:Code><e:Value>e:Sender</e:Value><e:Subcode><e:Value>t:` + code + `</e:Value></e:Subcode></e:Code></e:Fault>`))
	}
	operation := request.Body.Operation
	reply := o.reply(r.URL.Path+" "+strings.TrimPrefix(operation.XMLName.Space, "http://www.onvif.org/")+" "+operation.XMLName.Local, operation.ProfileToken)
	switch open := o.Login == nil || operation.XMLName.Local == "GetSystemDateAndTime"; {
	case !open && o.Login.Challenges != nil && !o.Login.Accepts(r.Method, r.RequestURI, r.Header.Get("Authorization")):
		w.Header()["Www-Authenticate"] = o.Login.Challenges
		w.WriteHeader(http.StatusUnauthorized)
	case !open && o.Login.Challenges == nil && !o.acceptsToken(request):
		fault("NotAuthorized")
	case reply == "":
		fault("ActionNotSupported")
	default:
		_, _ = w.Write(envelope(fmt.Sprintf("<t:%sResponse>%s</t:%[1]sResponse>", operation.XMLName.Local, reply)))
	}
}

func (o *ONVIF) acceptsToken(request soapRequest) bool {
	token := request.Token
	nonce, _ := base64.StdEncoding.DecodeString(token.Nonce)
	created, _ := time.Parse(time.RFC3339, token.Created)
	digest := sha1.Sum([]byte(string(nonce) + token.Created + o.Login.Password)) //nolint:gosec // as above
	_, replayed := o.nonces.LoadOrStore(token.Nonce, true)
	accepted := !replayed && token.Username == o.Login.Username && token.Password == base64.StdEncoding.EncodeToString(digest[:]) &&
		(time.Until(created)-o.Ahead).Abs() < 5*time.Second
	if !accepted && token.Password != "" {
		o.Login.failures.Add(1)
	}
	return accepted
}

func (o *ONVIF) reply(operation string, token int) string {
	const device = "/onvif/device_service ver10/device/wsdl "
	media, uri := "/media ver10/media/wsdl ", "<t:MediaUri><t:Uri>%s</t:Uri></t:MediaUri>"
	profile := "<t:VideoSourceConfiguration>%s</t:VideoSourceConfiguration><t:VideoEncoderConfiguration>%s</t:VideoEncoderConfiguration>"
	capabilities := "<t:Media><t:XAddr>" + o.claimed() + "/media</t:XAddr></t:Media>"
	if o.NoMedia1 {
		media, capabilities = "none", ""
	}
	second := o.Media2 && strings.HasPrefix(operation, "/media2 ")
	if second {
		media, uri = "/media2 ver20/media/wsdl ", "<t:Uri>%s</t:Uri>"
		profile = "<t:Configurations><t:VideoSource>%s</t:VideoSource><t:VideoEncoder>%s</t:VideoEncoder></t:Configurations>"
	}
	switch operation {
	case device + "GetSystemDateAndTime":
		return time.Now().Add(o.Ahead).UTC().Format("<SystemDateAndTime><UTCDateTime><Time><Hour>15</Hour><Minute>4</Minute><Second>5</Second></Time>" +
			"<Date><Year>2006</Year><Month>1</Month><Day>2</Day></Date></UTCDateTime></SystemDateAndTime>")
	case device + "GetDeviceInformation":
		return "<t:Model>Stand-in 2</t:Model>"
	case device + "GetCapabilities":
		return "<t:Capabilities>" + capabilities + "</t:Capabilities>"
	case device + "GetServices":
		return "<t:Service><t:Namespace>http://www.onvif.org/ver20/media/wsdl</t:Namespace><t:XAddr>" + o.claimed() + "/media2</t:XAddr></t:Service>"
	case media + "GetStreamUri":
		return fmt.Sprintf(uri, o.Profiles[token].URI)
	case media + "GetProfiles":
		var all strings.Builder
		for i, p := range o.Profiles {
			if p.Encoding == "H265" && !second {
				continue
			}
			fmt.Fprintf(&all, `<t:Profiles token="%d">`+profile+"</t:Profiles>", i, "<t:SourceToken>"+p.Channel+"</t:SourceToken>",
				fmt.Sprintf("<t:Encoding>%s</t:Encoding><t:Resolution><t:Width>%d</t:Width><t:Height>%d</t:Height></t:Resolution>", p.Encoding, p.Width, p.Height))
		}
		return all.String()
	}
	return ""
}

package discover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"watchd/capture"
)

const (
	// patience is for all of one device's answers: a recorder is asked twice for each channel.
	patience = time.Minute
	// maxChannels is the most cameras that one device may give, as it is the most that watchd runs.
	maxChannels = 64
	// smallestSide, in pixels, is the least height at which a stream is worth analysing.
	smallestSide = 240
	// addressMarks are what an address may hold besides letters and digits.
	addressMarks = ".:/-_%?&=[]~+,;!$*()"
)

// Camera is what one entry of the configuration needs.
type Camera struct {
	// Name and Note are any text.
	Name, Note        string
	Source, Substream string
	Username          string
}

// profile is one stream that a device offers. The two media services differ only in where they put things.
type profile struct {
	Token    string  `xml:"token,attr"`
	Channel  string  `xml:"VideoSourceConfiguration>SourceToken"`
	Encoder  encoder `xml:"VideoEncoderConfiguration"`
	Channel2 string  `xml:"Configurations>VideoSource>SourceToken"`
	Encoder2 encoder `xml:"Configurations>VideoEncoder"`

	media media // the service that listed it
}

type profilesReply struct {
	Profiles []profile `xml:"Body>GetProfilesResponse>Profiles"`
}

type encoder struct {
	Encoding string
	Width    uint16 `xml:"Resolution>Width"`
	Height   uint16 `xml:"Resolution>Height"`
}

func (e encoder) pixels() int    { return int(e.Width) * int(e.Height) }
func (e encoder) String() string { return fmt.Sprintf("%.8s %d×%d", e.Encoding, e.Width, e.Height) }

// Cameras asks a device for its streams, and returns a camera for each of its channels.
func (d Device) Cameras(ctx context.Context, login Login) ([]Camera, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	c := client{Login: login}
	if login.Username != "" {
		c.setClock(ctx, d.service)
	}
	profiles, err := c.profiles(ctx, d.service)
	if err != nil {
		return nil, err
	}
	channels := channelsOf(profiles)
	if len(channels) == 0 || len(channels) > maxChannels {
		return nil, fmt.Errorf("the camera at %s offers %d channels of H.264, H.265 or MJPEG; watchd takes from 1 to %d", d.service.Host, len(channels), maxChannels)
	}
	if d.Name == "" {
		var about struct {
			Model string `xml:"Body>GetDeviceInformationResponse>Model"`
		}
		_ = c.call(ctx, d.service, deviceService, "GetDeviceInformation", "", &about) // it only gives the name
		d.Name = about.Model
	}
	var cameras []Camera
	for _, channel := range channels {
		camera := Camera{Name: cmp.Or(d.Name, d.Model), Note: d.service.Host, Username: login.Username}
		for i, p := range choose(channel) {
			address, err := c.address(ctx, p)
			if err != nil {
				return nil, err
			}
			*[]*string{&camera.Source, &camera.Substream}[i] = address
			camera.Note += ", " + p.Encoder.String()
		}
		if camera.Substream == camera.Source {
			camera.Substream = ""
		}
		cameras = append(cameras, camera)
	}
	return cameras, nil
}

// channelsOf groups profiles by their video source.
func channelsOf(profiles []profile) (channels [][]profile) {
	index := map[string]int{}
	for _, p := range profiles {
		if _, known := index[p.Channel]; !known {
			index[p.Channel], channels = len(channels), append(channels, nil)
		}
		channels[index[p.Channel]] = append(channels[index[p.Channel]], p)
	}
	return channels
}

// choose returns the largest profile, and then the smallest that is worth analysing, if that is
// smaller. Between two of a size, it takes H.264.
func choose(profiles []profile) []profile {
	other := func(p profile) int { return len(strings.TrimPrefix(p.Encoder.Encoding, "H264")) }
	main := slices.MaxFunc(profiles, func(a, b profile) int { return cmp.Or(a.Encoder.pixels()-b.Encoder.pixels(), other(b)-other(a)) })
	small := slices.DeleteFunc(slices.Clone(profiles), func(p profile) bool {
		return p.Encoder.pixels() >= main.Encoder.pixels() || min(p.Encoder.Width, p.Encoder.Height) < smallestSide
	})
	if len(small) == 0 {
		return []profile{main}
	}
	return []profile{main, slices.MinFunc(small, func(a, b profile) int { return cmp.Or(a.Encoder.pixels()-b.Encoder.pixels(), other(a)-other(b)) })}
}

// media is one of a device's two media services.
type media struct {
	service string
	at      *url.URL
}

// findMedia returns the media services that a device has, the second one first.
func (c *client) findMedia(ctx context.Context, device *url.URL) (found []media, err error) {
	var reply struct {
		Media    string                              `xml:"Body>GetCapabilitiesResponse>Capabilities>Media>XAddr"`
		Services []struct{ Namespace, XAddr string } `xml:"Body>GetServicesResponse>Service"`
	}
	add := func(service, address string) {
		if at := onHost(address, device.Hostname(), "http", "https"); at != nil {
			// The password goes only where the user sent it, and stays encrypted if it was.
			at.Scheme, at.Host = device.Scheme, device.Host
			found = append(found, media{service, at})
		}
	}
	if err := c.call(ctx, device, deviceService, "GetCapabilities", "<Category>All</Category>", &reply); err != nil {
		return nil, err
	}
	// Old cameras do not know this request.
	err = c.call(ctx, device, deviceService, "GetServices", "<IncludeCapability>false</IncludeCapability>", &reply)
	if err != nil && (reply.Media == "" || errors.Is(err, capture.ErrPassword)) {
		return nil, err
	}
	for _, service := range reply.Services {
		if strings.TrimSpace(service.Namespace) == media2Service && found == nil {
			add(media2Service, service.XAddr)
		}
	}
	if add(mediaService, reply.Media); found == nil {
		return nil, fmt.Errorf("the device at %s offers no ONVIF media service; check the port, and that ONVIF is turned on", device.Host)
	}
	return found, nil
}

// profiles returns those that watchd can read, from all of a device's media services. Only the second
// service can describe H.265, and only the first works in some cameras.
func (c *client) profiles(ctx context.Context, device *url.URL) (profiles []profile, err error) {
	services, err := c.findMedia(ctx, device)
	if err != nil {
		return nil, err
	}
	for _, m := range services {
		var reply profilesReply
		err = c.call(ctx, m.at, m.service, "GetProfiles", map[string]string{media2Service: "<Type>All</Type>"}[m.service], &reply)
		if errors.Is(err, capture.ErrPassword) {
			break // another try would count against the user too
		}
		known := profiles
		for _, p := range reply.Profiles {
			p.Channel, p.Encoder, p.media = cmp.Or(p.Channel, p.Channel2), cmp.Or(p.Encoder, p.Encoder2), m
			readable := p.Encoder.pixels() > 0 && !strings.HasPrefix(p.Encoder.Encoding, "MP") // MPEG-4
			if readable && !slices.ContainsFunc(known, func(other profile) bool { return other.Token == p.Token }) {
				profiles = append(profiles, p)
			}
		}
	}
	if profiles != nil {
		return profiles, nil
	}
	return nil, err
}

// address returns a profile's RTSP address.
func (c *client) address(ctx context.Context, p profile) (string, error) {
	m := p.media
	arguments := "<StreamSetup><tt:Stream>RTP-Unicast</tt:Stream><tt:Transport><tt:Protocol>RTSP</tt:Protocol></tt:Transport></StreamSetup>"
	if m.service == media2Service {
		arguments = "<Protocol>RTSP</Protocol>"
	}
	var reply struct {
		URI  string `xml:"Body>GetStreamUriResponse>MediaUri>Uri"`
		URI2 string `xml:"Body>GetStreamUriResponse>Uri"`
	}
	if err := c.call(ctx, m.at, m.service, "GetStreamUri", arguments+"<ProfileToken>"+html.EscapeString(p.Token)+"</ProfileToken>", &reply); err != nil {
		return "", err
	}
	address := streamAddress(cmp.Or(reply.URI, reply.URI2), m.at.Hostname())
	if address == "" {
		return "", fmt.Errorf("the camera at %s gives no RTSP address for its %s stream", m.at.Host, plain(p.Encoder.String()))
	}
	return address, nil
}

// streamAddress moves an RTSP address to a host, and takes out any password. Other addresses give "".
func streamAddress(given, host string) string {
	address := onHost(given, host, "rtsp", "rtsps")
	if address == nil {
		return ""
	}
	return passwordInPath.ReplaceAllString(escape(address.String(), addressMarks), "${1}"+placeholder+"${2}")
}

// placeholder stands where a camera wants its password in the address.
const placeholder = "PASSWORD"

// passwordInPath finds a password up to the next parameter. Some cameras part those with underscores.
var passwordInPath = regexp.MustCompile(`(?i)((?:pass(?:word|wd)?|pwd)=)[^&]+?(&|_[a-z]+=|$)`)

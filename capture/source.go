package capture

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
)

// Source says where a camera is and how to sign in to it.
type Source struct {
	// URL is an rtsp, rtsps, http or https address, a webcam such as /dev/video0, or a video file.
	URL string
	// Username and Password take any text. They may be in the URL instead.
	Username, Password string
	// Fingerprint is the SHA-256 of the one certificate to trust, in hexadecimal. Without it,
	// an rtsps or https camera needs a certificate that the system trusts.
	Fingerprint string
	// UDP asks an RTSP camera for UDP first, and not TCP.
	UDP bool
	// Audio asks an RTSP camera for its sound too, if that is G.711, AAC or Opus.
	Audio bool
	// View corrects a camera that is mounted askew, or that squeezes its picture.
	View View
}

// feed is one kind of source.
type feed interface {
	// play connects once, and emits packets until it fails or ctx ends. Their Data need only last
	// for the call, and their Time is the source's own. No call to emit overlaps another or outlasts play.
	play(ctx context.Context, emit func(Packet)) error
	// String names the source, without any secret.
	String() string
}

var (
	schemePattern = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+]*)://`)
	// secretPattern finds what may be a mistyped address, which must not be repeated as a file's name.
	secretPattern = regexp.MustCompile(`(?is):.*@|://|pass\w*=|pwd=|token=`)
	// hostPattern finds an address whose scheme was left out.
	hostPattern = regexp.MustCompile(`^(\d+(\.\d+){3}|[\w.-]+:\d+)(/|$)`)
	// typoPattern finds one whose scheme was mistyped, among sources that have no valid scheme.
	typoPattern = regexp.MustCompile(`(?i)^(rtsp|http)s?(:|;/|//)`)

	// ErrAmbiguous says that an address holds a password whose end cannot be told.
	ErrAmbiguous = errors.New("cannot tell where the password in the address ends; take it out, and use the username and password keys")
)

func (s Source) feed() (feed, error) {
	address := strings.TrimSpace(s.URL)
	match := schemePattern.FindStringSubmatch(address)
	if s.Audio && (match == nil || !strings.HasPrefix(strings.ToLower(match[1]), "rtsp")) {
		return nil, errors.New("only an RTSP camera has sound; take out its audio key")
	}
	if match == nil {
		return s.localFeed(address)
	}
	switch scheme, rest := strings.ToLower(match[1]), address[len(match[0]):]; scheme {
	case "file":
		return s.localFeed(unescaped(rest))
	case "rtsp", "rtsps":
		r, err := s.remote(scheme, rest)
		return &rtspFeed{remote: r, udp: s.UDP, audio: s.Audio}, err
	case "http", "https":
		if s.UDP {
			return nil, errors.New("only an RTSP camera can use UDP")
		}
		r, err := s.remote(scheme, rest)
		return &httpFeed{r}, err
	default:
		return nil, fmt.Errorf("cannot read %s:// addresses; use rtsp, rtsps, http, https, a webcam or a file", scheme)
	}
}

func (s Source) localFeed(path string) (feed, error) {
	info, err := os.Stat(path)
	switch {
	case path == "":
		return nil, errors.New("the source is empty; give an address, a webcam or a file")
	case err != nil && (secretPattern.MatchString(path) || hostPattern.MatchString(path) || typoPattern.MatchString(path)):
		return nil, errors.New("the source is neither a file nor an address that begins with rtsp://, rtsps://, http:// or https://")
	case s != Source{URL: s.URL, View: s.View}:
		return nil, errors.New("a file or webcam takes no username, password, fingerprint or transport; an address begins with rtsp:// or http://")
	case strings.HasPrefix(path, "/dev/v"), err == nil && info.Mode()&fs.ModeCharDevice != 0:
		return webcamFeed(path), nil
	}
	return fileFeed(path), nil
}

// remote parses what follows "scheme://". Its errors repeat none of it.
func (s Source) remote(scheme, rest string) (remote, error) {
	r := remote{username: s.Username, password: s.Password}
	end := strings.IndexAny(rest+"/", "/?#")
	// In "admin:12/34@host", admin may be the user or the host.
	if at := strings.LastIndex(rest, "@"); at > end && s.Password == "" {
		return r, ErrAmbiguous
	}
	if at := strings.LastIndex(rest[:end], "@"); at >= 0 {
		username, password, _ := strings.Cut(rest[:at], ":")
		if username != "" && s.Username != "" || password != "" && s.Password != "" {
			return r, errors.New("the username or password is given twice; take it out of the address")
		}
		r.username, r.password, rest = r.username+unescaped(username), r.password+unescaped(password), rest[at+1:]
	}
	if r.username == "" && r.password != "" {
		return r, errors.New("there is a password but no username")
	}
	var err error
	if r.url, err = url.Parse(scheme + "://" + rest); err != nil || r.url.Hostname() == "" || r.url.Fragment != "" {
		return r, fmt.Errorf("the address is not of the form %s://host:port/path; a password goes in the username and password keys", scheme)
	}
	if port, err := strconv.ParseUint(r.url.Port(), 10, 16); r.url.Port() != "" && (err != nil || port == 0) {
		return r, errors.New("the address's port is not between 1 and 65535")
	}
	if s.Fingerprint != "" && !strings.HasSuffix(scheme, "s") {
		return r, fmt.Errorf("a fingerprint needs an encrypted address: use %ss://", scheme)
	}
	r.tls, err = trust(s.Fingerprint)
	return r, err
}

// unescaped undoes percent-encoding. Text that is not validly encoded was meant as it stands.
func unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

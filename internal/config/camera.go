package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"

	"watchd/capture"
)

// Camera is one source, under the name that the page and the API use.
type Camera struct {
	Name string `yaml:"-"`
	// ID outlasts the name, and is what the camera's data is stored under. It is the name until package identity has set it.
	ID string `yaml:"-"`

	Source      string `yaml:"source" secret:"true" doc:"An RTSP or HTTP address, a webcam or a video file."`
	Substream   string `yaml:"substream" secret:"true" doc:"A smaller stream of the same view, to analyse."`
	Username    string `yaml:"username" secret:"true" doc:"The camera's user name."`
	Password    string `yaml:"password" secret:"true" doc:"The camera's password."`
	Fingerprint string `yaml:"fingerprint" doc:"The SHA-256 of the camera's self-signed certificate."`
	Transport   string `yaml:"transport" enum:"tcp udp" doc:"What an RTSP camera is asked for first."`
	Rotate      int    `yaml:"rotate" enum:"0 90 180 270" want:"0, 90, 180 or 270" doc:"Degrees to turn the picture clockwise, so that it is upright."`
	Aspect      Aspect `yaml:"aspect" want:"a width and a height, such as 16:9" doc:"The shape to stretch a squeezed picture to, after any turn."`
	Decoder     string `yaml:"decoder" enum:"software vaapi v4l2" doc:"The hardware to decode with. Software takes over if it fails."`
	Detector    string `yaml:"detector" doc:"A YOLO-family ONNX file that finds the people, in place of the detector built in."`
	Privacy     bool   `yaml:"privacy" want:"true or false" doc:"Show and store only outlines of people."`
	Record      string `yaml:"record" enum:"events people always" doc:"What is recorded: the clips of events, all the time with someone in view, or everything."`
	Audio       bool   `yaml:"audio" want:"true or false" doc:"Carry the camera's sound to the live view, clips and recordings, and allow talking through it."`

	Room string `yaml:"room" doc:"The room that it watches. Cameras with the same room share their incidents."`

	Model     string      `yaml:"model" doc:"The action model that this camera starts from."`
	Adapt     *bool       `yaml:"adapt" want:"true or false" doc:"Improve the model from unlabelled video. On by default."`
	LearnFrom CameraNames `yaml:"learn_from" want:"a camera's name, or a list of them" doc:"The cameras whose knowledge is bridged to this one."`

	Zones []Zone `yaml:"zones" doc:"Areas that rules can name."`
	Lines []Line `yaml:"lines" doc:"Lines to cross."`
	Masks []Mask `yaml:"masks" doc:"Areas that analysis does not see."`
}

func (c *Camera) setName(name string) { c.Name, c.ID = name, name }

// Capture returns what package capture needs to reach the camera.
func (c *Camera) Capture() capture.Source {
	return capture.Source{URL: c.Source, Username: c.Username, Password: c.Password, Fingerprint: c.Fingerprint, UDP: c.Transport == "udp", Audio: c.Audio, View: c.View()}
}

// View returns how the camera's picture is turned and stretched.
func (c *Camera) View() capture.View {
	return capture.View{Rotate: c.Rotate, Aspect: c.Aspect.ratio()}
}

// Aspect is the shape of a picture, such as 16:9.
type Aspect string

var aspectPattern = regexp.MustCompile(`^(\d+(?:\.\d+)?) *[:/x] *(\d+(?:\.\d+)?)$`)

// ratio returns the width over the height, or 0 if the text gives none.
func (a Aspect) ratio() float64 {
	sides := aspectPattern.FindStringSubmatch(string(a))
	if sides == nil {
		return 0
	}
	width, _ := strconv.ParseFloat(sides[1], 64) // infinite if too long
	height, _ := strconv.ParseFloat(sides[2], 64)
	return width / height
}

func (a Aspect) valid() bool {
	return a == "" || a.ratio() >= 1.0/capture.MostAspect && a.ratio() <= capture.MostAspect
}

// Small returns the substream as a camera of its own, or nil if there is none. It signs in as the source does.
func (c *Camera) Small() *Camera {
	if c.Substream == "" {
		return nil
	}
	small := *c
	small.Source, small.Substream = c.Substream, ""
	return &small
}

// Credentials returns the username and password, whether they have keys or stand in the address.
func (c *Camera) Credentials() (username, password string) {
	if address, err := url.Parse(c.Source); err == nil {
		username = address.User.Username()
		password, _ = address.User.Password()
	}
	return cmp.Or(c.Username, username), cmp.Or(c.Password, password)
}

// IsFile reports whether the source is the path of a recording, and not an address or a webcam.
func (c *Camera) IsFile() bool { return c.Capture().IsFile() }

// sourceBeside starts a recording's path from the folder of the configuration file.
func sourceBeside(file, source string) string {
	if (capture.Source{URL: source}).IsFile() {
		return beside(file, source)
	}
	return source
}

func (c *Camera) check() (key string, err error) {
	switch {
	case c.Source == "":
		return "source", errors.New(`"source" must name an RTSP or HTTP address, a webcam or a file`)
	case c.Transport != "" && c.Transport != "tcp" && c.Transport != "udp":
		return "transport", fmt.Errorf("must be tcp or udp, not %q", c.Transport)
	case !slices.Contains([]string{"", "software", "vaapi", "v4l2"}, c.Decoder):
		return "decoder", fmt.Errorf("must be software, vaapi or v4l2, not %q", c.Decoder)
	case !slices.Contains([]string{"", RecordEvents, RecordPeople, RecordAlways}, c.Record):
		return "record", fmt.Errorf("must be events, people or always, not %q", c.Record)
	case !slices.Contains([]int{0, 90, 180, 270}, c.Rotate):
		return "rotate", fmt.Errorf("must be 0, 90, 180 or 270 degrees clockwise, not %d", c.Rotate)
	case !c.Aspect.valid():
		return "aspect", fmt.Errorf("must be a width and a height such as 16:9, from 1:%d to %[1]d:1, not %q", capture.MostAspect, c.Aspect)
	case c.Room != "" && CheckName(c.Room) != nil:
		return "room", CheckName(c.Room)
	case c.Substream == c.Source:
		return "substream", errors.New("is the same as the source; name the camera's smaller stream, or leave the key out")
	}
	if _, err = capture.NewCamera(c.Capture()); err != nil || c.Substream == "" {
		return "source", err
	}
	_, err = capture.NewCamera(c.Small().Capture())
	return "substream", err
}

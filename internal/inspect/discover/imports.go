package discover

import (
	"cmp"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// restreamPort is where go2rtc, alone or within Frigate, serves its streams again.
const restreamPort = "8554"

// foreignFile is what Frigate's and go2rtc's configurations say of their cameras.
type foreignFile struct {
	Streams map[string]any
	Go2rtc  struct{ Streams map[string]any }
	Cameras map[string]struct {
		Enabled *bool
		FFmpeg  struct {
			Inputs []struct {
				Path  string
				Roles []string
			}
		}
	}
}

// Import returns the cameras of a Frigate or go2rtc configuration, by name. Their addresses may hold passwords.
func Import(text string) ([]Camera, error) {
	var file foreignFile
	if yaml.Unmarshal([]byte(text), &file) != nil { // its error may quote a password
		return nil, errors.New("that is not a Frigate or go2rtc file in YAML")
	}
	if file.Streams == nil {
		file.Streams = file.Go2rtc.Streams
	}
	cameras := file.frigateCameras()
	if len(file.Cameras) == 0 {
		cameras = file.go2rtcCameras()
	}
	if len(cameras) == 0 || len(cameras) > maxChannels {
		return nil, errors.New(`the file must have from 1 to 64 cameras, under "cameras" or "streams"`)
	}
	return cameras, nil
}

// frigateCameras analyses the stream that Frigate detects on, and shows the other.
func (f *foreignFile) frigateCameras() (cameras []Camera) {
	for _, name := range slices.Sorted(maps.Keys(f.Cameras)) {
		var main, small string
		for _, input := range f.Cameras[name].FFmpeg.Inputs {
			if slices.Contains(input.Roles, "detect") {
				small = f.origin(input.Path)
			} else if main == "" || slices.Contains(input.Roles, "record") {
				main = f.origin(input.Path)
			}
		}
		if main == "" || main == small {
			main, small = small, ""
		}
		if enabled := f.Cameras[name].Enabled; enabled == nil || *enabled {
			cameras = append(cameras, Camera{Name: name, Source: main, Substream: small})
		}
	}
	return cameras
}

// go2rtcCameras takes hall_sub for the substream of hall, as is the custom.
func (f *foreignFile) go2rtcCameras() (cameras []Camera) {
	for _, name := range slices.Sorted(maps.Keys(f.Streams)) {
		if main, isSub := strings.CutSuffix(name, "_sub"); !isSub || f.Streams[main] == nil {
			cameras = append(cameras, Camera{Name: name, Source: f.stream(name), Substream: f.stream(name + "_sub")})
		}
	}
	return cameras
}

// stream returns a go2rtc stream's first source, without go2rtc's own options.
func (f *foreignFile) stream(name string) string {
	source := f.Streams[name]
	if list, isList := source.([]any); isList && len(list) > 0 {
		source = list[0]
	}
	address, _ := source.(string)
	address, _, _ = strings.Cut(strings.TrimPrefix(address, "ffmpeg:"), "#")
	return address
}

// origin returns the camera's own address in place of a local restream, which this box may not reach.
func (f *foreignFile) origin(path string) string {
	if u, err := url.Parse(path); err == nil && u.Port() == restreamPort && slices.Contains([]string{"127.0.0.1", "localhost"}, u.Hostname()) {
		return cmp.Or(f.stream(strings.TrimPrefix(u.Path, "/")), path)
	}
	return path
}

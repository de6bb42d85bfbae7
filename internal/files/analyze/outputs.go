package analyze

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"watchd/capture"
	"watchd/internal/datafile"
	"watchd/internal/files/batch"
	"watchd/internal/native/av"
	"watchd/stream"
	"watchd/watch"
)

// AnnotatedSuffix ends the name of each annotated video that is written to a folder.
const AnnotatedSuffix = ".annotated.mp4"

// namesAFile matches a path with an extension, such as tracks.csv, which nobody means as a new folder.
var namesAFile = regexp.MustCompile(`[^/]\.[[:alpha:]][[:alnum:]]{1,3}$`)

// destinations returns the path of each video's output. where is a file if it has suffix's
// extension, and otherwise a folder, which is made. No input is ever overwritten.
func destinations(where string, videos []string, suffix string) ([]string, error) {
	paths := make([]string, len(videos))
	if where == "" {
		return paths, nil
	}
	isFile, owners := strings.EqualFold(filepath.Ext(where), filepath.Ext(suffix)), map[string]string{}
	if info, err := os.Stat(where); !isFile && (err == nil && !info.IsDir() || err != nil && namesAFile.MatchString(where)) {
		return nil, fmt.Errorf("%s: name a %s file, or a folder with a / at its end", where, filepath.Ext(suffix))
	}
	var inputs []string
	names := outputNames(videos)
	for i, video := range videos {
		stem := strings.TrimSuffix(video, filepath.Ext(video))
		if paths[i] = filepath.Join(where, names[i]+suffix); isFile {
			paths[i] = where
		}
		if other, taken := owners[paths[i]]; taken {
			return nil, fmt.Errorf("%s and %s would both be written to %s; name a folder, and give the videos different names", other, video, paths[i])
		}
		owners[paths[i]], inputs = video, append(inputs, video, stem+".gt.txt")
	}
	for _, path := range paths {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return nil, err
		}
	}
	return paths, datafile.CheckOutputs(paths, inputs)
}

// outputNames returns the videos' names without extensions, and with as many of their folders
// as it takes to tell them apart: recorders use the same names each day.
func outputNames(videos []string) []string {
	for depth := 1; ; depth++ {
		names, whole := []string{}, true
		for _, video := range videos {
			parts := strings.Split(filepath.Join("/", strings.TrimSuffix(video, filepath.Ext(video))), "/")
			names, whole = append(names, filepath.Join(parts[max(len(parts)-depth, 0):]...)), whole && len(parts) <= depth
		}
		if whole || len(slices.Compact(slices.Sorted(slices.Values(names)))) == len(names) {
			return names
		}
	}
}

// outputs writes one video's optional files. Each is made at the first frame, so a video
// that cannot be read leaves none.
type outputs struct {
	annotatedPath, tracksPath string

	annotated *av.MP4Writer
	canvas    capture.Frame
	file      *os.File
	tracks    *bufio.Writer
}

func (o *outputs) annotate(frame *capture.Frame, labels []stream.Label) (err error) {
	if o.annotatedPath == "" {
		return nil
	}
	if o.annotated == nil {
		if o.annotated, err = av.CreateMP4(o.annotatedPath); err != nil {
			return err
		}
	}
	frame.CopyTo(&o.canvas)
	if err := stream.Burn(o.canvas.Image, labels); err != nil {
		return err
	}
	return o.annotated.Write(&o.canvas)
}

func (o *outputs) track(r *watch.Result) (err error) {
	if o.tracksPath == "" {
		return nil
	}
	if o.file == nil {
		if o.file, err = os.Create(o.tracksPath); err != nil {
			return err
		}
		o.tracks = bufio.NewWriter(o.file)
	}
	for _, person := range r.People {
		if err := batch.WriteMOT(o.tracks, r.Number, person.Track); err != nil {
			return err
		}
	}
	return nil
}

func (o *outputs) close() (err error) {
	if o.annotated != nil {
		err = o.annotated.Close()
	}
	if o.file != nil {
		err = errors.Join(err, o.tracks.Flush(), o.file.Close())
	}
	return err
}

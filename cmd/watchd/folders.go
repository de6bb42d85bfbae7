package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"watchd/internal/files/analyze"
)

var videoExtensions = strings.Fields(`.264 .265 .3gp .asf .av1 .avi .dav .dv .flv .h264 .h265 .hevc .ivf .m2ts .m4v .mjpeg .mjpg
	.mkv .mov .mp4 .mpeg .mpg .mts .mxf .nut .obu .ogv .rm .ts .vob .webm .wmv .y4m`)

// videosAmong returns a command's arguments, with each folder replaced by the videos in and below it.
func videosAmong(cmd *cobra.Command, args []string) (videos []string, err error) {
	for _, arg := range args {
		if info, err := os.Stat(arg); err != nil || !info.IsDir() {
			videos = append(videos, arg)
			continue
		}
		found, others, err := listFolder(arg)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", arg, err)
		case len(found) == 0:
			return nil, fmt.Errorf("%s: no file in this folder is named like a video, such as hall.mp4; name the files themselves", arg)
		case len(others) > 0:
			cmd.PrintErrf("Taking %d of the %d files in %s. The rest are not named like recordings, such as %s\n", len(found), len(found)+len(others), arg, others[0])
		}
		videos = append(videos, found...)
	}
	return videos, nil
}

// listFolder goes by names, so that a damaged video is reported and not passed over. Hidden files count as neither kind.
func listFolder(folder string) (videos, others []string, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		path, hidden := filepath.Join(folder, name), name != "." && filepath.Base(name)[0] == '.'
		switch {
		case name == "lost+found" || hidden && entry.IsDir(): // only root may read a disk's lost+found
			return fs.SkipDir
		case err != nil || hidden || entry.IsDir():
		case slices.Contains(videoExtensions, strings.ToLower(filepath.Ext(name))) && !strings.HasSuffix(name, analyze.AnnotatedSuffix):
			videos = append(videos, path)
		default:
			others = append(others, path)
		}
		return err
	})
	return videos, others, err
}

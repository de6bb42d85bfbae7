package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"watchd/detect"
	"watchd/internal/files/batch"
	"watchd/internal/files/labels"
	"watchd/recognize"
)

// fileFlags holds the flags that the commands on recorded video share.
type fileFlags struct {
	boxes              batch.Boxes
	detect             detect.Options
	model, labels, out string
}

func (f *fileFlags) addBoxes(cmd *cobra.Command) {
	f.boxes = batch.Detect
	cmd.Flags().Var(&f.boxes, "boxes", "find people, read NAME.gt.txt beside each video, or take the whole frame")
	cmd.Flags().StringVar(&f.detect.Detector, "detector", os.Getenv("WATCHD_DETECTOR"), "YOLO-family ONNX `FILE` to use in place of the built-in person detector ($WATCHD_DETECTOR)")
}

func (f *fileFlags) addModel(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.model, "model", "", "model `FILE` to use in place of the built-in one")
}

func (f *fileFlags) addLabels(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.labels, "labels", "", "`CSV` file with the columns video,label,start,end")
	cobra.CheckErr(cmd.MarkFlagRequired("labels"))
}

func (f *fileFlags) addOut(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.out, "out", "", "model `FILE` to write")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
}

// start returns the settings for analysing a number of videos, and their progress bar to close.
func (f *fileFlags) start(cmd *cobra.Command, model *recognize.Model, videos int) (batch.Files, *progressBar) {
	bar := startProgress(cmd.ErrOrStderr(), "Analysing", videos)
	return batch.Files{Boxes: f.boxes, Detect: f.detect, Model: model, Warn: bar.Warn, Progress: bar.Add}, bar
}

// windows returns the rows' spans with their windows, for learning from.
func (f *fileFlags) windows(cmd *cobra.Command, rows []labels.Row) ([]labels.Span, error) {
	files, bar := f.start(cmd, nil, len(labels.Videos(rows)))
	defer bar.Close()
	spans, err := labels.Collect(cmd.Context(), files, rows, true)
	if err != nil {
		return nil, err
	}
	return spans, labels.CheckSeen(spans, bar.Warn)
}

func someVideos(cmd *cobra.Command, videos []string) error {
	if len(videos) == 0 {
		return fmt.Errorf("name at least one video or folder; see %s --help", cmd.CommandPath())
	}
	return nil
}

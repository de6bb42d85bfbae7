package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"watchd/internal/files/labels"
	"watchd/recognize"
)

func trainCommand() *cobra.Command {
	var flags fileFlags
	cmd := &cobra.Command{
		Use:   "train --labels CSV --out FILE",
		Short: "Train a model on labelled videos",
		Long: `Train a model on labelled videos. Each row of the labels file describes the most prominent
person in a span of a video. Label anything that should not be recognised "other".
Rows whose split is "test" are left out.`,
		Example: `  watchd train --labels clips/labels.csv --out shop.model
  watchd train --labels cropped/labels.csv --boxes frame --out gestures.model`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return train(cmd, &flags) },
	}
	flags.addLabels(cmd)
	flags.addBoxes(cmd)
	flags.addOut(cmd)
	return cmd
}

func train(cmd *cobra.Command, flags *fileFlags) error {
	rows, err := labels.Read(flags.labels)
	if err != nil {
		return err
	}
	if err := recognize.CheckOutput(flags.out, append(labels.Videos(rows), flags.labels)); err != nil {
		return err
	}
	if rows = labels.ForTraining(rows); len(rows) == 0 {
		return fmt.Errorf(`%s: nothing to train on: no row has a label and a split other than "test"`, flags.labels)
	}
	spans, err := flags.windows(cmd, rows)
	if err != nil {
		return err
	}
	examples, bar := labels.Examples(spans), startProgress(cmd.ErrOrStderr(), "Training", 1)
	model, err := recognize.Fit(cmd.Context(), examples, recognize.Options{Progress: bar.Add})
	bar.Close()
	if err != nil {
		return fmt.Errorf("%s: %w", flags.labels, err)
	}
	if err := model.Save(flags.out); err != nil {
		return err
	}
	cmd.PrintErrf("Wrote %s: %s, from %d windows in %d rows\n", flags.out, strings.Join(model.Classes, ", "), len(examples), len(rows))
	return nil
}

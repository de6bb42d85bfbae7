package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"watchd/internal/files/evaluate"
	"watchd/internal/files/labels"
	"watchd/recognize"
)

func evalCommand() *cobra.Command {
	var flags fileFlags
	var split string
	cmd := &cobra.Command{
		Use:   "eval --labels CSV",
		Short: "Measure a model on labelled videos",
		Long:  "Print a confusion matrix of the labelled rows, each action's precision and recall,\nthe falls caught with the delay of each alert, and the false alerts for each hour of a person in view.",
		Example: `  watchd eval --labels clips/labels.csv --split test
  watchd eval --labels clips/labels.csv --split test --model shop.model`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return eval(cmd, &flags, split) },
	}
	flags.addLabels(cmd)
	flags.addModel(cmd)
	flags.addBoxes(cmd)
	cmd.Flags().StringVar(&split, "split", "", "use only the rows whose split is `NAME`")
	return cmd
}

func eval(cmd *cobra.Command, flags *fileFlags, split string) error {
	model, err := recognize.Load(flags.model)
	if err != nil {
		return err
	}
	rows, err := labels.Read(flags.labels)
	if err != nil {
		return err
	}
	if len(rows) == 0 {
		return fmt.Errorf("%s: there are no rows under the headings", flags.labels)
	}
	all := rows // a fall in another split is still a fall
	rows = slices.DeleteFunc(slices.Clone(rows), func(r labels.Row) bool { return split != "" && !strings.EqualFold(r.Split(), split) })
	if len(rows) == 0 {
		return fmt.Errorf("%s: no row has the split %q", flags.labels, split)
	}
	files, bar := flags.start(cmd, model, len(labels.Videos(rows)))
	var alerts evaluate.Alerts
	files.Watch = alerts.Watch
	spans, err := labels.Collect(cmd.Context(), files, rows, false)
	bar.Close()
	if err != nil {
		return err
	}
	if trained := len(labels.ForTraining(rows)); flags.model != "" && split == "" && trained > 0 {
		cmd.PrintErrf("%d of these rows are ones that train learns from, which flatters a model made from this file. Use --split test\n", trained)
	}
	if err := evaluate.Compare(spans, model).Print(cmd.OutOrStdout()); err != nil {
		return err
	}
	return alerts.Print(cmd.OutOrStdout(), all)
}

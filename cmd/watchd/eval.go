package main

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"watchd/internal/files/evaluate"
	"watchd/internal/files/labels"
	"watchd/recognize"
)

type evalFlags struct {
	fileFlags
	rules  ruleFlags
	tables []string
	split  string
	json   bool
}

func evalCommand() *cobra.Command {
	var flags evalFlags
	cmd := &cobra.Command{
		Use:   "eval --labels CSV",
		Short: "Measure a model on labelled videos",
		Long:  "Print a confusion matrix of the labelled rows, each action's precision and recall,\nthe falls caught with the delay of each alert, and the false alerts for each hour of a person in view.",
		Example: `  watchd eval --labels clips/labels.csv --split test
  watchd eval --labels clips/labels.csv --split test --model shop.model --json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return flags.run(cmd) },
	}
	cmd.Flags().StringArrayVar(&flags.tables, "labels", nil, "`CSV` file with the columns video,label,start,end; repeat it for several")
	cobra.CheckErr(cmd.MarkFlagRequired("labels"))
	flags.addModel(cmd)
	flags.addBoxes(cmd)
	flags.rules.add(cmd)
	cmd.Flags().StringVar(&flags.split, "split", "", "use only the rows whose split is `NAME`")
	cmd.Flags().BoolVar(&flags.json, "json", false, "print one JSON object")
	return cmd
}

// rows returns all the rows, since a fall in another split is still a fall, and those of the split.
func (f *evalFlags) rows() (all, chosen []labels.Row, err error) {
	for _, table := range f.tables {
		rows, err := labels.Read(table)
		if err != nil {
			return nil, nil, err
		}
		if len(rows) == 0 {
			return nil, nil, fmt.Errorf("%s: there are no rows under the headings", table)
		}
		all = append(all, rows...)
		rows = slices.DeleteFunc(rows, func(r labels.Row) bool { return f.split != "" && !strings.EqualFold(r.Split(), f.split) })
		if chosen = append(chosen, rows...); len(rows) == 0 {
			return nil, nil, fmt.Errorf("%s: no row has the split %q", table, f.split)
		}
	}
	return all, chosen, nil
}

func (f *evalFlags) run(cmd *cobra.Command) error {
	rules, err := f.rules.load(&f.fileFlags)
	if err != nil {
		return err
	}
	model, err := recognize.Load(f.model)
	if err != nil {
		return err
	}
	all, rows, err := f.rows()
	if err != nil {
		return err
	}
	files, bar := f.start(cmd, model, len(labels.Videos(rows)))
	alerts := evaluate.Alerts{Rules: rules}
	files.Watch = alerts.Watch
	rules.Apply(&files)
	spans, err := labels.Collect(cmd.Context(), files, rows, false)
	bar.Close()
	if err != nil {
		return err
	}
	if trained := len(labels.ForTraining(rows)); f.model != "" && f.split == "" && trained > 0 {
		cmd.PrintErrf("%d of these rows are ones that train learns from, which flatters a model made from this file. Use --split test\n", trained)
	}
	out, actions, shown, falls := cmd.OutOrStdout(), evaluate.Compare(spans, model), math.Round(10*evaluate.Shown(spans, model))/10, alerts.Falls(all)
	if f.json {
		return json.NewEncoder(out).Encode(map[string]any{"actions": actions, "shown_percent": shown, "falls": falls})
	}
	if err := actions.Print(out); err != nil {
		return err
	}
	fmt.Fprintf(out, "Shown right: %.1f%% of rows, as a mean over the actions\n", shown)
	return falls.Print(out)
}

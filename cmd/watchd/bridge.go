package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"watchd/internal/files/bridging"
	"watchd/recognize"
	"watchd/viewbridge"
)

func bridgeCommand() *cobra.Command {
	var flags fileFlags
	var sources []string
	var target string
	cmd := &cobra.Command{
		Use:   "bridge --labels SOURCE.csv --target TARGET.csv --out FILE",
		Short: "Carry labelled actions to a camera with another view",
		Long: `Train a model for a target camera from the labelled videos of one or more source cameras.
In the target's file a label may be empty, and the column "pair" may name the source video
that shows the same moment. The report says what each part of the method added. If none
beats a model trained on the sources alone, that model is written instead.`,
		Example: `  watchd bridge --labels front/labels.csv --target side/clips.csv --out side.model
  watchd bridge --labels front.csv --labels back.csv --target side.csv --out side.model`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return bridge(cmd, &flags, sources, target) },
	}
	cmd.Flags().StringArrayVar(&sources, "labels", nil, "a source camera's `CSV` file, with the columns video,label,start,end; repeat it for each source")
	cmd.Flags().StringVar(&target, "target", "", "the target camera's `CSV` file, with the columns video,label,start,end,pair")
	cobra.CheckErr(cmd.MarkFlagRequired("labels"))
	cobra.CheckErr(cmd.MarkFlagRequired("target"))
	flags.addBoxes(cmd)
	flags.addOut(cmd)
	return cmd
}

func bridge(cmd *cobra.Command, flags *fileFlags, sources []string, target string) error {
	files, err := bridging.Read(sources, target)
	if err != nil {
		return err
	}
	if err := recognize.CheckOutput(flags.out, files.Inputs); err != nil {
		return err
	}
	spans, err := flags.windows(cmd, files.Rows())
	if err != nil {
		return err
	}
	task, examples := files.Task(spans)
	bar := startProgress(cmd.ErrOrStderr(), "Training", 1)
	task.Own, err = recognize.Fit(cmd.Context(), examples, recognize.Options{Progress: bar.Add})
	bar.Close()
	if err != nil {
		return fmt.Errorf("%s: %w", strings.Join(sources, ", "), err)
	}
	learned, err := viewbridge.Learn(cmd.Context(), task)
	if err != nil {
		return fmt.Errorf("%s: %w", target, err)
	}
	model := task.Own
	if refusal := learned.Refusal(); refusal != nil {
		cmd.PrintErrf("No bridge is used, only the sources' model: %v\n", refusal)
	} else if model, err = learned.Fit(cmd.Context()); err != nil {
		return err
	}
	if err := model.Save(flags.out); err != nil {
		return err
	}
	cmd.PrintErrf("Wrote %s: %s\n", flags.out, strings.Join(model.Classes, ", "))
	return bridging.Report(cmd.OutOrStdout(), task.Mode(), learned)
}

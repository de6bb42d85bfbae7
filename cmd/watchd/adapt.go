package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"watchd/adapt"
	"watchd/flow"
	"watchd/internal/files/analyze"
	"watchd/recognize"
)

func adaptCommand() *cobra.Command {
	var flags fileFlags
	var rule string
	cmd := &cobra.Command{
		Use:   "adapt --out FILE VIDEO|FOLDER...",
		Short: "Adapt a model to a camera, from videos without labels",
		Long: `Adapt a model to the camera that recorded some videos, as the daemon does live. No labels are
needed. If the guard refuses the result, or there is too little to learn from, the model is
written unchanged and the reason is printed.`,
		Example: `  watchd adapt --out hall.model hall/*.mp4
  watchd adapt --model hall.model --out stairs.model stairs/*.mp4
  watchd adapt --rule published --out baseline.model hall/*.mp4`,
		Args: someVideos,
		RunE: func(cmd *cobra.Command, args []string) error { return adaptModel(cmd, &flags, rule, args) },
	}
	flags.addModel(cmd)
	flags.addBoxes(cmd)
	flags.addOut(cmd)
	cmd.Flags().StringVar(&rule, "rule", "guarded", "`RULE` to learn by: guarded, or published for the paper's own, which can make a model worse")
	return cmd
}

func adaptModel(cmd *cobra.Command, flags *fileFlags, rule string, args []string) error {
	if rule != "guarded" && rule != "published" {
		return fmt.Errorf("there is no rule %q; use guarded or published", rule)
	}
	videos, err := videosAmong(cmd, args)
	if err != nil {
		return err
	}
	model, err := recognize.Load(flags.model)
	if err != nil {
		return err
	}
	if err := recognize.CheckOutput(flags.out, append([]string{flags.model}, videos...)); err != nil {
		return err
	}
	files, bar := flags.start(cmd, nil, len(videos))
	defer bar.Close()

	var adapted *recognize.Model
	var refusal error
	if rule == "published" {
		learner := adapt.NewPublished(model)
		err = analyze.Windows(cmd.Context(), files, videos, func(_ int, w *flow.Window, _ int) { learner.Add(w) }, func() {})
		adapted = learner.Model()
	} else {
		learner := adapt.New(model)
		err = analyze.Windows(cmd.Context(), files, videos, learner.Add, learner.EndAll)
		adapted, refusal = learner.Candidate(adapt.Guard{})
	}
	if err != nil {
		return err
	}
	bar.Close()
	outcome := "adapted"
	if refusal != nil {
		adapted, outcome = model, "unchanged: "+refusal.Error()
	}
	if err := adapted.Save(flags.out); err != nil {
		return err
	}
	cmd.PrintErrf("Wrote %s, %s\n", flags.out, outcome)
	return nil
}

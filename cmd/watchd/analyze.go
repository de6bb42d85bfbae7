package main

import (
	"errors"

	"github.com/spf13/cobra"

	"watchd/internal/files/analyze"
	"watchd/recognize"
)

func analyzeCommand() *cobra.Command {
	var flags fileFlags
	var rules ruleFlags
	var options analyze.Options
	cmd := &cobra.Command{
		Use:   "analyze VIDEO|FOLDER...",
		Short: "Print the people, actions and events in recorded videos",
		Long:  "Print a JSON line for each analysed frame and each event, video by video in the order given.\nA folder stands for the videos in and below it.",
		Example: `  watchd analyze hall.mp4
  watchd analyze recordings | grep '"type":"event"'
  watchd analyze --model shop.model --annotate boxed.mp4 --mot tracks.txt shop.mp4 > shop.jsonl`,
		Args: someVideos,
		RunE: func(cmd *cobra.Command, args []string) error {
			videos, err := videosAmong(cmd, args)
			if err != nil {
				return err
			}
			if rules.days = options.Days; options.Days && rules.start == "" {
				return errors.New("--days needs --start, the time at which each video starts, such as 2027-03-01T22:30")
			}
			if options.Rules, err = rules.load(&flags); err != nil {
				return err
			}
			model, err := recognize.Load(flags.model)
			if err != nil {
				return err
			}
			files, bar := flags.start(cmd, model, len(videos))
			defer bar.Close()
			options.Files = files
			return analyze.Run(cmd.Context(), bar.Beside(cmd.OutOrStdout()), videos, options)
		},
	}
	flags.addModel(cmd)
	flags.addBoxes(cmd)
	rules.add(cmd)
	cmd.Flags().BoolVar(&options.Days, "days", false, "end each video with a summary of its days and nights, and its lines' counts")
	cmd.Flags().StringVar(&options.Annotated, "annotate", "", "write the video with boxes and actions to `PATH`: an .mp4 file, or a folder")
	cmd.Flags().StringVar(&options.Tracks, "mot", "", "write MOTChallenge tracks to `PATH`: a .txt file, or a folder")
	return cmd
}

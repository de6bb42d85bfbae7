package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"watchd/internal/alerting/alerts"
	"watchd/internal/config"
	"watchd/internal/daemon"
	"watchd/recognize"
)

func checkCommand() *cobra.Command {
	var file string
	var connect bool
	cmd := &cobra.Command{
		Use:   "check --config FILE",
		Short: "Check a configuration, and the files that it names",
		Long: `Check a configuration, and the models and video files that it names.

It changes nothing and opens no port, so it can run beside the daemon.`,
		Example: `  watchd check --config /etc/watchd/config.yaml
  watchd check --config config.yaml --connect`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := config.Load(file)
			if err != nil {
				return err
			}
			if err := daemon.Check(cmd.Context(), cfg, connect); err != nil {
				return err
			}
			model, err := recognize.Load(cfg.Model)
			if err != nil {
				return err
			}
			for _, warning := range append(alerts.Warnings(&cfg), alerts.UnknownActions(&cfg, model.Classes)...) {
				fmt.Fprintln(cmd.OutOrStdout(), "Warning:", warning)
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s is in order\n", file)
			return nil
		},
	}
	cmd.Flags().StringVar(&file, "config", "config.yaml", "the configuration `FILE`")
	cmd.Flags().BoolVar(&connect, "connect", false, "also get a picture from each camera")
	return cmd
}

package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"watchd/internal/config"
)

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the configuration's JSON Schema, for editors",
		Long: `Print the configuration's JSON Schema, with which an editor completes and explains keys.

Save it beside the configuration, and name it in that file's first line:

  # yaml-language-server: $schema=config.schema.json`,
		Example: "  watchd schema > config.schema.json",
		Args:    noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			schema, err := config.Schema()
			if err == nil {
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n", schema)
			}
			return err
		},
	}
}

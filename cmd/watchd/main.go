// Command watchd watches cameras, and says what each person is doing.
//
// This package holds flags and wiring only, one file for each command.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"watchd/internal/logging"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if err := rootCommand().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "watchd:", new(logging.Secrets).Line(strings.ReplaceAll(err.Error(), "\n", "; ")))
		os.Exit(1)
	}
}

// rootCommand returns the whole command line. A command's context ends on SIGINT or SIGTERM.
func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "watchd",
		Short:         "Watch cameras, and say what each person is doing",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(
		// One line for each command.
		analyzeCommand(),
		trainCommand(),
		evalCommand(),
		runCommand(),
		checkCommand(),
		adaptCommand(),
		bridgeCommand(),
	)
	return root
}

// Command watchd watches cameras, and says what each person is doing.
//
// This package holds flags and wiring only, one file for each command.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"watchd/internal/daemon/logging"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if err := rootCommand().ExecuteContext(ctx); err != nil {
		for cause := range strings.SplitSeq(err.Error(), "\n") {
			fmt.Fprintln(os.Stderr, "watchd:", new(logging.Secrets).Line(cause))
		}
		os.Exit(exitStatus(err))
	}
}

// rootCommand returns the whole command line. A command's context ends on SIGINT or SIGTERM.
func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "watchd",
		Short: "Watch cameras, and say what each person is doing",
		Long: `Watch cameras, say what each person is doing, and raise an alert when someone falls.

Start with "watchd run". The Debian package runs that as a service, on
/etc/watchd/config.yaml, and puts the manual in /usr/share/doc/watchd.`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          knownCommand,
		RunE:          func(cmd *cobra.Command, _ []string) error { return cmd.Help() },

		SuggestionsMinimumDistance: 2,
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
		probeCommand(),
		discoverCommand(),
		statusCommand(),
		tokenCommand(),
		adaptCommand(),
		bridgeCommand(),
		schemaCommand(),
		manualCommand(),
	)
	return root
}

// version is the tag, or else the date and hash of the commit, that go build stamps into the program.
func version() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		return build.Main.Version
	}
	return "(devel)"
}

// knownCommand refuses in one line, where cobra would take four.
func knownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if likely := root.SuggestionsFor(args[0]); len(likely) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %q?", args[0], likely[0])
	}
	return errors.New("unknown command; see watchd --help")
}

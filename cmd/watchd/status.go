package main

import (
	"encoding/json"
	"errors"

	"github.com/spf13/cobra"

	"watchd/internal/inspect/status"
	"watchd/internal/web/access"
)

// The exit statuses of the status command, beside 0 and 1. Init scripts use 3 in the same sense.
const exitFaults, exitNotRunning = 2, 3

// exitError is an error with an exit status of its own.
type exitError struct {
	error
	status int
}

// exitStatus returns the status with which an error ends the process.
func exitStatus(err error) int {
	if e, ok := errors.AsType[exitError](err); ok {
		return e.status
	}
	return 1
}

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status [--json]",
		Short: "Show how the running daemon is doing",
		Long: `Show the running daemon's cameras, receivers, disk and faults.

It reads the admin token, so use sudo for the service. The exit status is 0 if there is no fault,
2 if there is one, 3 if the daemon is not running, and 1 if it could not be asked.`,
		Example: `  sudo watchd status
  watchd status --state ./state --json`,
		Args: noArguments,
	}
	stateDir, asJSON := stateFlags(cmd), cmd.Flags().Bool("json", false, "print one JSON object")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		folder, err := stateDir()
		if err != nil {
			return err
		}
		report, err := status.Ask(cmd.Context(), folder)
		switch {
		case errors.Is(err, access.ErrNotRunning):
			return exitError{err, exitNotRunning}
		case err != nil:
			return err
		case *asJSON:
			err = json.NewEncoder(cmd.OutOrStdout()).Encode(report)
		default:
			err = report.Write(cmd.OutOrStdout())
		}
		if err == nil && len(report.Faults) > 0 {
			return exitError{errors.New("the daemon runs, but has faults"), exitFaults}
		}
		return err
	}
	return cmd
}

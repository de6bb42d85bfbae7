package main

import (
	"errors"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"watchd/internal/config"
	"watchd/internal/web/access"
)

// stateFlags adds --config and --state to a command that works on a daemon's state folder, and returns what finds the folder.
func stateFlags(cmd *cobra.Command) func() (string, error) {
	var file, state string
	flags := cmd.PersistentFlags()
	flags.StringVar(&file, "config", "", "the daemon's configuration `FILE` (default config.yaml, or else "+config.ServiceFile+")")
	flags.StringVar(&state, "state", "", "the daemon's state `FOLDER`, in place of the configuration's")
	return func() (string, error) {
		switch {
		case state != "":
			return state, nil
		case file != "":
			return config.StateDirOf(file)
		}
		folder, err := config.StateDirOf("config.yaml")
		if errors.Is(err, fs.ErrNotExist) {
			folder, err = config.StateDirOf(config.ServiceFile)
		}
		own := config.Default().StateDir
		if _, ownErr := os.Stat(own); errors.Is(err, fs.ErrNotExist) || err != nil && ownErr == nil {
			return own, nil
		}
		return folder, access.WithSudoHint(err)
	}
}

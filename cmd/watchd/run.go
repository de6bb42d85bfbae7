package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"watchd/internal/config"
	"watchd/internal/daemon"
	"watchd/internal/daemon/logging"
)

func runCommand() *cobra.Command {
	var file, source, listen, state string
	cmd := &cobra.Command{
		Use:   "run [--config FILE | --source URL]",
		Short: "Watch cameras, and show them live in a browser",
		Long: `Watch cameras, and show them live in a browser.

It prints a link that signs the browser in, and runs until it gets SIGTERM or Ctrl-C.
With neither --config nor --source, it reads config.yaml in the current folder.
Saving that file, or SIGHUP, applies it.`,
		Example: `  watchd run --source rtsp://admin:password@192.0.2.10/stream
  watchd run --source /dev/video0
  watchd run --source recording.mp4 --listen 127.0.0.1:9000
  watchd run --config /etc/watchd/config.yaml`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			hangups := make(chan os.Signal, 1)
			signal.Notify(hangups, syscall.SIGHUP)
			defer signal.Stop(hangups)
			// Whatever reads the output may stall or end, and the rooms must still be watched.
			signal.Ignore(syscall.SIGPIPE)
			cmd.SetOut(logging.NewQueue(cmd.OutOrStdout()))
			if err := config.CheckListen(listen); listen != "" && err != nil {
				return fmt.Errorf("--listen: %w", err)
			}
			override := func(c *config.Config) { c.Listen, c.StateDir = cmp.Or(listen, c.Listen), cmp.Or(state, c.StateDir) }
			var d *daemon.Daemon
			cfg, err := configFor(cmd, file, source)
			if err == nil {
				override(&cfg)
				d, err = daemon.New(cfg, cmd.ErrOrStderr())
			}
			if err != nil && !cmd.Flags().Changed("source") {
				d, err = daemon.Resume(file, err, override, cmd.ErrOrStderr())
			}
			if err != nil {
				return err
			}
			if printsToJournal() {
				fmt.Fprintln(cmd.OutOrStdout(), "To sign in, run: sudo watchd token link")
			} else {
				fmt.Fprintln(cmd.OutOrStdout(), "Open this link within an hour to sign in:", d.SignInLink())
				if term.IsTerminal(int(os.Stderr.Fd())) { // anywhere else, standard error is the log
					explainLoopback(cmd, d.URL())
				}
			}
			d.Override, d.Hangups = override, hangups
			return d.Run(cmd.Context())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&file, "config", "config.yaml", "the configuration `FILE`")
	flags.StringVar(&source, "source", "", "one camera's `URL`, a webcam or a video file, in place of a configuration")
	flags.StringVar(&listen, "listen", "", "the `ADDRESS` and port to serve on (default "+config.Default().Listen+")")
	flags.StringVar(&state, "state", "", "the `FOLDER` for watchd's own data (default ~/.local/state/watchd)")
	return cmd
}

// printsToJournal reports whether standard output is systemd's journal, which others than the admin may read.
func printsToJournal() bool {
	var out syscall.Stat_t
	return syscall.Fstat(syscall.Stdout, &out) == nil && os.Getenv("JOURNAL_STREAM") == fmt.Sprintf("%d:%d", out.Dev, out.Ino)
}

// noArguments does not quote what it refuses, which may be an address with a password.
func noArguments(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("%s takes only flags; see %s --help", cmd.Name(), cmd.CommandPath())
	}
	return nil
}

func configFor(cmd *cobra.Command, file, source string) (config.Config, error) {
	switch {
	case !cmd.Flags().Changed("source"):
		return config.Load(file)
	case cmd.Flags().Changed("config"):
		return config.Config{}, errors.New("give --config or --source, not both")
	}
	cfg := config.Default()
	cfg.Cameras = []config.Camera{{Name: "camera", Source: source}}
	// A camera may come later, but nobody means to wait for a file that cannot be played.
	return cfg, daemon.CheckCamera(cmd.Context(), cfg.Cameras[0], false)
}

package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"watchd/capture"
	"watchd/internal/config"
	"watchd/internal/daemon"
	"watchd/internal/inspect/discover"
)

func probeCommand() *cobra.Command {
	var camera config.Camera
	cmd := &cobra.Command{
		Use:   "probe SOURCE",
		Short: "Say what a camera offers, or why it fails",
		Long: `Connect to a camera as the daemon would, watch it for 3 to 15 s, and say what it
sends and which of its settings are worth changing. SOURCE is an address, a webcam or a file.

` + passwordHelp,
		Example: `  watchd probe --username admin rtsp://192.0.2.10/stream
  watchd probe --username admin rtsp://192.0.2.10/stream < password.txt
  watchd probe /dev/video0`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one camera; see watchd probe --help")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if camera.Transport != "tcp" && camera.Transport != "udp" {
				return errors.New("--transport must be tcp or udp")
			}
			camera.Source = args[0]
			if camera.Password, err = askPassword(cmd, camera.Username); err != nil {
				return err
			}
			info, err := daemon.Probe(cmd.Context(), camera)
			fmt.Fprint(cmd.OutOrStdout(), discover.Report(info))
			if errors.Is(err, capture.ErrNoLogin) || camera.Username == "" && errors.Is(err, capture.ErrAmbiguous) {
				err = fmt.Errorf("%w; here, give --username NAME, and the password is asked for", err)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&camera.Username, "username", "", "sign in as `NAME`, and ask for the password")
	cmd.Flags().StringVar(&camera.Fingerprint, "fingerprint", "", "trust the certificate with this SHA-256 `SUM`")
	cmd.Flags().StringVar(&camera.Transport, "transport", "tcp", "ask an RTSP camera for `tcp|udp` first")
	return cmd
}

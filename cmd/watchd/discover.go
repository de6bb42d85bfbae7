package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"watchd/internal/inspect/discover"
)

func discoverCommand() *cobra.Command {
	var (
		ask   []string
		wait  time.Duration
		login discover.Login
	)
	cmd := &cobra.Command{
		Use:   "discover [CAMERA...]",
		Short: "List ONVIF cameras and webcams, as YAML to paste",
		Long: `List the ONVIF cameras on this machine's networks, and its webcams, as YAML to paste
into the configuration.

Anything can answer a search, so a search sends no password. Name the cameras that are
yours, as the search lists them, and watchd signs in to those alone.

` + passwordHelp,
		Example: `  watchd discover
  watchd discover --username admin 192.0.2.10 192.0.2.11:8000
  watchd discover --ask 198.51.100.7`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var listing discover.Listing
			switch {
			case len(args) > 0 && cmd.Flags().Changed("ask"):
				return errors.New("--ask is for a search; cameras that are named need none")
			case len(args) > 0:
				err = signInTo(cmd, &listing, args, login)
			case login != discover.Login{}:
				return errors.New("name the cameras to sign in to; watchd discover, without --username, lists them")
			case wait <= 0:
				return errors.New("--wait must be more than 0s")
			default:
				var devices []discover.Device
				devices, err = discover.Search(cmd.Context(), ask, wait)
				listing.Survey(cmd.Context(), devices)
				if listing.Cameras = append(listing.Cameras, discover.Webcams("/")...); len(devices) == 0 && err == nil {
					listing.Notes = []string{"No ONVIF camera answered. Turn ONVIF on in the camera. On another subnet, name it: watchd discover --username NAME ADDRESS"}
				}
			}
			fmt.Fprint(cmd.OutOrStdout(), listing.String())
			return err
		},
	}
	cmd.Flags().StringSliceVar(&ask, "ask", []string{discover.Everyone}, "search by asking this `HOST[:PORT]`, as on another subnet; may be repeated")
	cmd.Flags().DurationVar(&wait, "wait", 3*time.Second, "how long to wait for answers to a search")
	cmd.Flags().StringVar(&login.Username, "username", "", "sign in to each CAMERA as `NAME`, and ask for the password")
	cmd.Flags().StringVar(&login.Fingerprint, "fingerprint", "", "trust the certificate with this SHA-256 `SUM`, for an https CAMERA")
	return cmd
}

func signInTo(cmd *cobra.Command, listing *discover.Listing, addresses []string, login discover.Login) (err error) {
	devices := make([]discover.Device, len(addresses))
	for i, address := range addresses {
		if devices[i], err = discover.At(address); err != nil {
			return err
		}
	}
	if login.Password, err = askPassword(cmd, login.Username); err != nil {
		return err
	}
	return listing.SignIn(cmd.Context(), devices, login)
}

package main

import (
	"net/netip"
	"net/url"

	"github.com/spf13/cobra"
)

// explainLoopback says how a browser on another machine opens a link that works only on this one.
func explainLoopback(cmd *cobra.Command, link string) {
	page, err := url.Parse(link)
	if err != nil {
		return
	}
	if address, err := netip.ParseAddrPort(page.Host); err == nil && address.Addr().IsLoopback() {
		cmd.PrintErrf("If your browser is on another machine, first run this there: ssh -N -L %s:%[1]s USER@THIS-BOX\n", address)
	}
}

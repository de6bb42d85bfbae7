package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"watchd/internal/web/access"
)

// tokenWork is a subcommand's job, given the state folder and its tokens.
type tokenWork func(cmd *cobra.Command, args []string, folder string, tokens *access.Tokens) error

func tokenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Make, list and revoke tokens, and print sign-in links",
		Long: `Make, list and revoke the tokens that let people and programs in, and print sign-in links.

A change holds at once if the daemon is running, and works as well while it is stopped.`,
		Example: `  sudo watchd token link
  sudo watchd token create "Hall screen"
  sudo watchd token revoke "Hall screen"`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	state := stateFlags(cmd)
	add := func(use, short string, least, most int, work tokenWork) *cobra.Command {
		child := &cobra.Command{Use: use, Short: short, RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) < least || len(args) > most {
				return fmt.Errorf("the form is: watchd token %s; put a name with spaces in quotes", use)
			}
			folder, err := state()
			if err != nil {
				return err
			}
			if _, err := os.Stat(folder); errors.Is(err, fs.ErrNotExist) {
				return fmt.Errorf("there is no state folder at %s; start watchd once, or name the folder with --state", folder)
			}
			tokens, err := access.Open(folder)
			if err == nil {
				err = work(cmd, args, folder, tokens)
			}
			return access.WithSudoHint(err)
		}}
		cmd.AddCommand(child)
		return child
	}
	create := add("create NAME", "Make a view-only, a carer's or an admin token, and print it", 1, 1, createToken)
	create.Flags().Bool("carer", false, "let it answer incidents and pause cameras too")
	create.Flags().Bool("admin", false, "let it change things too")
	create.MarkFlagsMutuallyExclusive("carer", "admin")
	add("list", "List the tokens", 0, 0, listTokens)
	add("revoke NAME", "End a token, with its sessions and viewers", 1, 1, revokeToken)
	add("link [NAME]", "Print a link that signs a browser in, as admin or with the named token", 0, 1, printLink)
	return cmd
}

func createToken(cmd *cobra.Command, args []string, _ string, tokens *access.Tokens) error {
	role := access.View
	if admin, _ := cmd.Flags().GetBool("admin"); admin {
		role = access.Admin
	} else if carer, _ := cmd.Flags().GetBool("carer"); carer {
		role = access.Carer
	}
	_, secret, err := tokens.Create(args[0], role)
	if err == nil {
		cmd.PrintErrf("This is the %s token %q. It is not shown again.\n", role, args[0])
		fmt.Fprintln(cmd.OutOrStdout(), secret)
	}
	return err
}

func listTokens(cmd *cobra.Command, _ []string, _ string, tokens *access.Tokens) error {
	list, err := tokens.List()
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tROLE\tMADE")
	for _, token := range list {
		fmt.Fprintf(table, "%s\t%s\t%s\n", token.Name, token.Role, token.Created.Local().Format(time.DateTime))
	}
	return errors.Join(err, table.Flush())
}

func revokeToken(cmd *cobra.Command, args []string, folder string, tokens *access.Tokens) error {
	switch err := tokens.Revoke(args[0]); {
	case errors.Is(err, access.ErrNoToken):
		return fmt.Errorf("%w in %s; see watchd token list", err, folder) // the argument may be the secret itself
	case err != nil:
		return err
	case strings.EqualFold(args[0], access.AdminName):
		cmd.PrintErrf("Revoked. %s now holds a new token.\n", access.AdminFile)
	default:
		cmd.PrintErrln("Revoked.")
	}
	return nil
}

func printLink(cmd *cobra.Command, args []string, folder string, tokens *access.Tokens) error {
	path, err := tokens.SignInPath(append(args, access.AdminName)[0])
	if err != nil {
		return err
	}
	daemon, err := access.Dial(folder)
	if err != nil {
		return err
	}
	response, err := daemon.Get(cmd.Context(), "/healthz") // its address outlasts a power cut
	if err != nil {
		return err
	}
	defer response.Body.Close()
	cmd.PrintErrln("Open this link within an hour to sign in:")
	fmt.Fprintln(cmd.OutOrStdout(), daemon.Page+path)
	explainLoopback(cmd, daemon.Page)
	if daemon.Fingerprint != "" {
		cmd.PrintErrln("The certificate's SHA-256 fingerprint is", daemon.Fingerprint)
	}
	return nil
}

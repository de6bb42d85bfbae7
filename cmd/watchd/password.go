package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

const passwordHelp = `With --username, the password is asked for, or read from the first line of standard
input. That keeps it out of the shell's history and the list of processes.`

// askPassword returns a user's password, or nothing if there is no user.
func askPassword(cmd *cobra.Command, username string) (string, error) {
	if username == "" {
		return "", nil
	}
	read := func() ([]byte, error) {
		lines := bufio.NewScanner(cmd.InOrStdin())
		if !lines.Scan() {
			return nil, errors.New("--username needs a password, on the first line of standard input")
		}
		return lines.Bytes(), nil
	}
	if file, ok := cmd.InOrStdin().(*os.File); ok {
		terminal := int(file.Fd())
		if state, err := term.GetState(terminal); err == nil {
			defer func() { _ = term.Restore(terminal, state) }() // an interrupted read leaves the echo off
			fmt.Fprintf(cmd.ErrOrStderr(), "Password for %s: ", username)
			defer fmt.Fprintln(cmd.ErrOrStderr())
			read = func() ([]byte, error) { return term.ReadPassword(terminal) }
		}
	}
	var password []byte
	done := make(chan error, 1)
	go func() {
		var err error
		password, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return string(password), err
	case <-cmd.Context().Done():
		return "", errors.New("interrupted")
	}
}

package discover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// Listing is what was found, as a configuration to paste.
type Listing struct {
	Cameras []Camera
	// Notes become comments. They are any text.
	Notes []string
}

// Survey asks devices that answered a search for their streams, with no password, since the user has
// not chosen them. Each that wants one, or fails, gets a note.
func (l *Listing) Survey(ctx context.Context, devices []Device) {
	for i, err := range l.ask(ctx, devices, Login{}) {
		if d := devices[i]; err != nil {
			l.Notes = append(l.Notes,
				fmt.Sprintf("%s: %v. If it is yours, run:", cmp.Or(plain(strings.TrimSpace(d.Name+" "+d.Model)), "A device"), err),
				"  watchd discover --username NAME "+d.Address())
		}
	}
}

// SignIn asks devices that the user chose for their streams. It lists what it can, and returns the failures.
func (l *Listing) SignIn(ctx context.Context, devices []Device, login Login) error {
	return errors.Join(l.ask(ctx, devices, login)...)
}

func (l *Listing) ask(ctx context.Context, devices []Device, login Login) []error {
	cameras, faults := make([][]Camera, len(devices)), make([]error, len(devices))
	var asking sync.WaitGroup
	for i, device := range devices {
		asking.Go(func() { cameras[i], faults[i] = device.Cameras(ctx, login) })
	}
	asking.Wait()
	l.Cameras = append(l.Cameras, slices.Concat(cameras...)...)
	return faults
}

// String returns YAML. Go's quoting, kept to ASCII, means the same there.
func (l *Listing) String() string {
	var text strings.Builder
	for _, note := range l.Notes {
		fmt.Fprintf(&text, "# %s\n", printable(note))
	}
	if len(l.Cameras) > 0 {
		text.WriteString("cameras:\n")
	}
	taken := map[string]bool{}
	for _, c := range l.Cameras {
		name := nameFor(c.Name)
		for n := 2; taken[name]; n++ {
			name = fmt.Sprintf("%s-%d", nameFor(c.Name), n)
		}
		taken[name] = true
		fmt.Fprintf(&text, "  %s: # %s\n", strconv.Quote(name), printable(c.Note))
		for _, pair := range [][2]string{{"source", c.Source}, {"substream", c.Substream}, {"username", c.Username}} {
			if pair[1] != "" {
				fmt.Fprintf(&text, "    %s: %s\n", pair[0], strconv.QuoteToASCII(pair[1]))
			}
		}
		if c.Username != "" {
			text.WriteString("    password: \"\" # fill it in, or name where it is kept, as in {file: hall.password}\n")
		}
		if strings.Contains(c.Source, placeholder) {
			text.WriteString("    # This camera wants its password in the address, in place of " + placeholder + ".\n")
		}
	}
	return text.String()
}

// nameFor makes a camera's name of the letters and digits in some text.
func nameFor(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return cmp.Or(strings.TrimSuffix(fmt.Sprintf("%.40s", strings.Join(words, "-")), "-"), "camera")
}

// plain shortens a device's text, and makes it printable.
func plain(text string) string { return printable(fmt.Sprintf("%.80s", text)) }

// printable puts a space for all that could end a comment or steer a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}

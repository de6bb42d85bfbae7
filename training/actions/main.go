// Actions rebuilds the default model. training/rebuild runs its steps in order.
//
//	go run ./training/actions record --data DIR --work DIR
//	go run ./training/actions fit --work DIR --out recognize/default.model
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
)

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "actions:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) == 0 {
		return errors.New("say record or fit")
	}
	flags := flag.NewFlagSet(args[0], flag.ExitOnError)
	data := flags.String("data", "", "the folder of sets")
	corrections := flags.String("corrections", "training/labels", "the folder of corrected labels")
	work := flags.String("work", "", "the folder for recorded rows")
	out := flags.String("out", "", "the model file to write")
	holdOut := flags.String("hold-out", "", "leave out, and report on, clips whose names match this regular expression")
	if err := flags.Parse(args[1:]); err != nil {
		return err
	}
	switch args[0] {
	case "record":
		return record(ctx, *data, *corrections, *work)
	case "fit":
		return fit(ctx, *work, *out, *holdOut)
	}
	return fmt.Errorf("%q is neither record nor fit", args[0])
}

package datafile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// CheckOutputs finds, before a long job starts, an output that could not be written or that
// is one of the job's inputs under any name.
func CheckOutputs(outputs, inputs []string) error {
	bySize := map[int64][]os.FileInfo{}
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil {
			bySize[info.Size()] = append(bySize[info.Size()], info)
		}
	}
	for _, output := range outputs {
		if output == "" {
			return errors.New("the name of the file to write is empty")
		}
		if folder, err := os.Stat(filepath.Dir(output)); err != nil || !folder.IsDir() {
			return fmt.Errorf("cannot write %s: there is no folder %s", output, filepath.Dir(output))
		}
		if err := unix.Access(filepath.Dir(output), unix.W_OK); err != nil {
			return fmt.Errorf("cannot write %s: %w", output, err)
		}
		info, err := os.Stat(output)
		switch {
		case err != nil:
		case !info.Mode().IsRegular():
			return fmt.Errorf("cannot write %s: it is a folder or a device; name a file", output)
		case slices.ContainsFunc(bySize[info.Size()], func(input os.FileInfo) bool { return os.SameFile(input, info) }):
			return fmt.Errorf("%s is also an input, and would be lost; name another file", output)
		}
	}
	return nil
}

// CheckOutput is CheckOutputs for a file of this format, which may replace only another of its
// kind: "--out hall/*.mp4", with the name forgotten, would otherwise destroy the first video.
func (f Format) CheckOutput(output string, inputs []string) error {
	if err := CheckOutputs([]string{output}, inputs); err != nil {
		return err
	}
	file, err := os.Open(output)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	start := make([]byte, len(f.Name))
	if n, _ := io.ReadFull(file, start); string(start[:n]) != f.Name[:n] {
		return fmt.Errorf("%s is not a %s, and would be lost; name another file", output, f.Name)
	}
	return nil
}

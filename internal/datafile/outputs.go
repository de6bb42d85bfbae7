package datafile

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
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
		if folder, err := os.Stat(filepath.Dir(output)); err != nil || !folder.IsDir() {
			return fmt.Errorf("cannot write %s: there is no folder %s", output, filepath.Dir(output))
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

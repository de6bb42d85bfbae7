package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"watchd/internal/config"
	"watchd/internal/files/analyze"
)

// ruleFlags holds the flags that run a configuration's rules on recordings.
type ruleFlags struct {
	config, camera, start string
	days                  bool // the built-in rules run even without a file
}

func (f *ruleFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.config, "config", "", "run the rules, zones and masks in this `FILE`, with its model and detector")
	cmd.Flags().StringVar(&f.camera, "camera", "", "the camera in --config that the videos come from, by `NAME`, if it has several")
	cmd.Flags().StringVar(&f.start, "start", "", "the `TIME` at which each video starts, such as 2027-03-01T22:30, for rules with hours")
}

// load returns nil without --config or --days. It fills in the model and detector where no flag names them.
func (f *ruleFlags) load(files *fileFlags) (*analyze.Rules, error) {
	if f.config == "" && (!f.days || f.camera != "") {
		if f.camera+f.start != "" {
			return nil, errors.New("--camera and --start need --config")
		}
		return nil, nil
	}
	cfg := config.Config{Cameras: []config.Camera{{}}}
	var err error
	if f.config != "" {
		if cfg, err = config.Load(f.config); err != nil {
			return nil, err
		}
	}
	rules := &analyze.Rules{Config: &cfg}
	var names []string
	for i, camera := range cfg.Cameras {
		if names = append(names, camera.Name); camera.Name == f.camera || f.camera == "" && len(cfg.Cameras) == 1 {
			rules.Camera = &cfg.Cameras[i]
		}
	}
	if rules.Camera == nil {
		return nil, fmt.Errorf("say with --camera which the videos come from: %s", strings.Join(names, ", "))
	}
	if f.start != "" {
		if rules.Start, err = config.ParseTime(f.start, cfg.Location()); err != nil {
			return nil, fmt.Errorf("--start: %w", err)
		}
	}
	files.model, files.detect.Detector = cmp.Or(files.model, rules.Camera.Model, cfg.Model), cmp.Or(files.detect.Detector, rules.Camera.Detector)
	files.detect.SecondLook = cfg.SecondLook
	return rules, nil
}

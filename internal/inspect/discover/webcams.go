package discover

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// Webcams lists the USB and PCI video devices of the system under root, which is "/" but in tests.
// It opens none, so it needs no rights and disturbs no program that uses one.
func Webcams(root string) (cameras []Camera) {
	// A name by serial number stays with its webcam, where /dev/video0 goes to whichever is found first.
	stable := map[string]string{}
	links, _ := filepath.Glob(filepath.Join(root, "dev/v4l/by-id/*")) // the patterns are well formed
	for _, link := range links {
		if target, err := os.Readlink(link); err == nil {
			stable[filepath.Base(target)] = "v4l/by-id/" + filepath.Base(link)
		}
	}
	nodes, _ := filepath.Glob(filepath.Join(root, "sys/class/video4linux/video*"))
	for _, node := range nodes {
		read := func(attribute string) string {
			text, _ := os.ReadFile(filepath.Join(node, attribute))
			return strings.TrimSpace(string(text))
		}
		// A webcam's further nodes give metadata, and a board's own are mostly codecs.
		bus, _ := os.Readlink(filepath.Join(node, "device/subsystem"))
		if bus = filepath.Base(bus); read("index") != "0" || bus != "usb" && bus != "pci" {
			continue
		}
		device := filepath.Base(node)
		name, _, _ := strings.Cut(read("name"), ":")
		cameras = append(cameras, Camera{Name: name, Note: "webcam, now /dev/" + device, Source: "/dev/" + cmp.Or(stable[device], device)})
	}
	return cameras
}

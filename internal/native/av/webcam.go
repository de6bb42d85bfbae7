package av

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stddef.h>
#include <libavdevice/version.h>

// libavdevice brings some eighty libraries and 17 MB with it, so only a webcam loads it.
static int register_devices(void) {
	void *library = dlopen("libavdevice.so." AV_STRINGIFY(LIBAVDEVICE_VERSION_MAJOR), RTLD_NOW);
	void (*register_all)(void) = library ? dlsym(library, "avdevice_register_all") : NULL;
	if (register_all) {
		register_all();
	}
	return register_all != NULL;
}
*/
import "C"

import (
	"fmt"
	"sync"
)

var registerDevices = sync.OnceValue(func() bool { return C.register_devices() != 0 })

// OpenWebcam opens a V4L2 device, whose Read never blocks. The driver picks its nearest size.
func OpenWebcam(device string) (*Input, error) {
	if !registerDevices() {
		return nil, fmt.Errorf("libavdevice%d is not installed", C.LIBAVDEVICE_VERSION_MAJOR)
	}
	in, err := open(device, "v4l2", map[string]string{"input_format": "mjpeg", "video_size": "1280x720"})
	if err != nil {
		// Uncompressed, USB 2 carries no more than this at full rate.
		return open(device, "v4l2", map[string]string{"video_size": "640x480"})
	}
	return in, nil
}

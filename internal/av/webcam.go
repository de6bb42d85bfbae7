package av

// #include <libavdevice/avdevice.h>
import "C"

import "sync"

var registerDevices = sync.OnceFunc(func() { C.avdevice_register_all() })

// OpenWebcam opens a V4L2 device, whose Read never blocks. The driver picks its nearest size.
func OpenWebcam(device string) (*Input, error) {
	registerDevices()
	in, err := open(device, "v4l2", map[string]string{"input_format": "mjpeg", "video_size": "1280x720"})
	if err != nil {
		// Uncompressed, USB 2 carries no more than this at full rate.
		return open(device, "v4l2", map[string]string{"video_size": "640x480"})
	}
	return in, nil
}

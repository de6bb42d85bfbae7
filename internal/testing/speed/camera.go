package main

import (
	"fmt"
	"net"
	"time"
)

const mediamtxConfig = `
rtspAddress: %s
rtspTransports: [tcp]
rtmp: no
hls: no
webrtc: no
srt: no
paths:
  all_others:
`

// serve loops a clip as an RTSP camera on loopback, and returns its address.
func (b *bench) serve(clip string) (string, error) {
	address, err := freeAddress()
	if err != nil {
		return "", err
	}
	config, err := b.write("mediamtx.yml", fmt.Sprintf(mediamtxConfig, address))
	if err != nil {
		return "", err
	}
	if _, err := b.start("mediamtx", config); err != nil {
		return "", err
	}
	err = b.await(func() error {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	})
	if err != nil {
		return "", err
	}
	url := "rtsp://" + address + "/camera"
	_, err = b.start("ffmpeg", "-re", "-stream_loop", "-1", "-i", clip, "-an", "-c", "copy", "-rtsp_transport", "tcp", "-f", "rtsp", url)
	if err != nil {
		return "", err
	}
	return url, b.sleep(2 * time.Second)
}

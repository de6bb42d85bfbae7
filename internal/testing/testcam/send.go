package testcam

import (
	"context"
	"slices"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/pion/rtp"

	"watchd/internal/native/av"
)

// send plays the clip to one viewer until ctx ends.
func (c *Camera) send(ctx context.Context, session *gortsplib.ServerSession, medias []*description.Media) {
	clip := c.options.Clip
	length := slices.MaxFunc(clip, func(a, b av.Packet) int { return int(a.Time - b.Time) }).Time - clip[0].Time
	step := length / time.Duration(len(clip)-1)
	ticker := time.NewTicker(time.Duration(float64(step) / c.options.Speed))
	defer ticker.Stop()
	packers := map[*description.Media]packer{}
	sendSound := func(time.Duration, time.Time) {}
	for _, media := range medias {
		if media.Type == description.MediaTypeAudio && c.options.Sound != nil {
			sendSound = c.soundSender(session, media)
		} else {
			packers[media] = c.packer(media.Formats[0])
		}
	}
	first, live := 0, !c.options.Began.IsZero()
	if live {
		first = int((time.Since(c.options.Began)-c.options.Late)/step) + 1
	}
	for frame := max(first, 0); ; frame++ {
		due, taken := ticker.C, c.options.Began.Add(time.Duration(frame)*step)
		if live {
			due = time.After(time.Until(taken) + c.options.Late)
		}
		select {
		case <-ctx.Done():
			return
		case now := <-due:
			if !live {
				taken = now
			}
		}
		packet := clip[frame%len(clip)]
		at := packet.Time + time.Duration(frame/len(clip))*(length+step)
		sendSound(at, taken)
		stamp := uint32(at.Microseconds() * 9 / 100)
		if c.options.Stamp != nil {
			stamp = c.options.Stamp(frame, stamp)
		}
		for media, pack := range packers {
			if media.Type == description.MediaTypeVideo && c.frozen.Load() {
				continue
			}
			parts, err := pack(packet.Data)
			if err != nil {
				c.t.Errorf("test camera: frame %d: %v", frame, err)
				return
			}
			for i, part := range parts {
				part.Timestamp, part.Marker = stamp, part.Marker && !c.options.NoMarker
				if c.options.Damage != nil && media.Type == description.MediaTypeVideo {
					part = part.Clone() // its payload may be the clip's
					c.options.Damage(frame, part)
				}
				if c.options.Lose == nil || !c.options.Lose(frame, i) {
					_ = session.WritePacketRTPWithNTP(media, part, taken) // the viewer may have left
				}
			}
		}
	}
}

// packer splits a frame into RTP packets.
type packer func(data []byte) ([]*rtp.Packet, error)

// packer ignores the errors of CreateEncoder, which only a format that describe never makes can cause.
func (c *Camera) packer(track format.Format) packer {
	switch track := track.(type) {
	case *format.H264:
		encoder, _ := track.CreateEncoder()
		return func(data []byte) ([]*rtp.Packet, error) {
			sets, units := splitSets(data)
			if !c.options.SetsInSDP {
				units = append(sets, units...)
			}
			return encoder.Encode(units)
		}
	case *format.H265:
		encoder, _ := track.CreateEncoder()
		return func(data []byte) ([]*rtp.Packet, error) {
			var units h264.AnnexB
			if err := units.Unmarshal(data); err != nil {
				return nil, err
			}
			return encoder.Encode(units)
		}
	case *format.MJPEG:
		encoder, _ := track.CreateEncoder()
		return encoder.Encode
	}
	encoder, _ := track.(*format.G711).CreateEncoder()
	return func([]byte) ([]*rtp.Packet, error) { return encoder.Encode(make([]byte, 320)) }
}

// splitSets parts an H.264 frame's parameter sets from its other NAL units.
func splitSets(data []byte) (sets, rest [][]byte) {
	var units h264.AnnexB
	_ = units.Unmarshal(data) // a bad clip sends nothing, which its test notices
	for _, unit := range units {
		if kind := h264.NALUType(unit[0] & 0x1f); kind == h264.NALUTypeSPS || kind == h264.NALUTypePPS {
			sets = append(sets, unit)
		} else {
			rest = append(rest, unit)
		}
	}
	return sets, rest
}

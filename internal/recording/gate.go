package recording

import (
	"fmt"
	"time"

	"watchd/capture"
	"watchd/internal/live/replay"
	"watchd/internal/native/av"
	"watchd/internal/recording/fragments"
)

// The margins around the time with someone in view. The second outlasts a track that is lost behind furniture.
const marginBefore, marginAfter = 10 * time.Second, 30 * time.Second

// gate decides which of a camera's packets are recorded. It belongs to its Recorder's goroutine.
type gate struct {
	recorder   *Recorder
	onlyPeople bool
	cutter     cutter
	recoder    av.Recoder

	passing bool
	until   time.Duration // when the margin after the last person ends
	held    replay.Buffer // the margin before the next
}

func (g *gate) take(in input) {
	switch {
	case in.gap != "":
		g.held = replay.Buffer{}
		g.cutter.interrupt(in.gap)
	case in.sighting.Labels != nil:
		g.until = in.sighting.Time + marginAfter
		g.open()
		g.cutter.see(in.sighting)
	case fragments.Holds(in.packet.Format.Codec):
		g.packet(in.packet)
	default: // such as a webcam's raw video
		packets, err := g.recoder.Recode(in.packet)
		if err != nil {
			g.recorder.archive.fail(fmt.Errorf("a camera's %s cannot be recorded: %w", in.packet.Format.Codec, err))
		}
		for _, p := range packets {
			g.packet(p)
		}
	}
}

func (g *gate) packet(p capture.Packet) {
	switch {
	case !g.onlyPeople, g.until > 0 && p.Time < g.until, p.Received.UnixMilli() < g.recorder.heldUntil.Load():
		g.open()
	case g.passing && p.Key:
		g.passing = false
		g.cutter.interrupt(Nobody)
	}
	if g.passing {
		g.cutter.add(p)
	} else {
		g.held.Add(p, p.Time-marginBefore)
	}
}

func (g *gate) open() {
	if g.passing {
		return
	}
	for _, p := range g.held.From(0) {
		g.cutter.add(p)
	}
	g.passing, g.held = true, replay.Buffer{}
}

func (g *gate) close() {
	g.cutter.interrupt(Stopped)
	g.recoder.Close()
}

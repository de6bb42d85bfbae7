package camera

import (
	"watchd/capture"
	"watchd/internal/live/privacy"
	"watchd/internal/native/av"
	"watchd/stream"
	"watchd/watch"
)

// outlet is the only way for a picture to leave a camera, whether for viewers or for the observer.
type outlet interface {
	// packet is called as each arrives. The other methods are called by analysis.
	packet(capture.Packet)
	result(*watch.Result, []stream.Label)
	frame(*capture.Frame)
	// needsFrames reports whether a viewer depends on every frame being decoded.
	needsFrames() bool
	close()
}

// plainOutlet shows what the camera sends.
type plainOutlet struct{ *Camera }

func (o plainOutlet) packet(p capture.Packet) {
	o.noteSound(p)
	o.show(p)
}

func (o plainOutlet) show(p capture.Packet) {
	o.stream.WritePacket(p)
	if o.observer != nil {
		o.observer.Packet(p)
	}
}

func (o plainOutlet) result(r *watch.Result, labels []stream.Label) {
	o.stream.WriteLabels(r.Frame, labels)
	if o.observer != nil {
		o.observer.Result(r, r.Frame, labels)
	}
}

func (o plainOutlet) frame(f *capture.Frame) { o.stream.WriteFrame(f) }
func (o plainOutlet) needsFrames() bool      { return o.stream.NeedsFrames() }
func (plainOutlet) close()                   {}

// privateKeyInterval is a second of analysed frames, which is then the greatest age of a camera's snapshot.
const privateKeyInterval = 12

// privateOutlet drops the camera's packets and frames, and shows a video of outlines in their place.
type privateOutlet struct {
	out     plainOutlet
	painter privacy.Painter
	encoder av.H264Encoder
	people  []privacy.Person
	scaled  []stream.Label
}

func newPrivateOutlet(c *Camera) *privateOutlet {
	return &privateOutlet{out: plainOutlet{c}, encoder: av.H264Encoder{KeyInterval: privateKeyInterval}}
}

func (*privateOutlet) frame(*capture.Frame) {}
func (o *privateOutlet) close()             { o.encoder.Close() }

// packet lets viewers listen. The observer, which may store what it gets, hears nothing.
func (o *privateOutlet) packet(p capture.Packet) {
	o.out.noteSound(p)
	o.out.stream.WriteSounds(p)
}

// needsFrames keeps the outlines coming at an even pace while anyone watches.
func (o *privateOutlet) needsFrames() bool {
	viewers, _ := o.out.stream.Load()
	return viewers > 0
}

func (o *privateOutlet) result(r *watch.Result, labels []stream.Label) {
	o.people = o.people[:0]
	for _, person := range r.People {
		o.people = append(o.people, privacy.Person{Track: person.Track, Outline: o.out.pipeline.Outline(person.Box)})
	}
	picture, scale := o.painter.Paint(r.Image.Rect.Size(), r.Room, o.people)
	drawn := &capture.Frame{Image: picture, Number: r.Number, Time: r.Time, Received: r.Received}

	packet, err := o.encoder.Encode(drawn, false)
	if err == nil {
		o.out.show(packet)
	} else {
		o.out.log.Error("privacy mode has no video to show: " + err.Error())
	}

	o.scaled = o.scaled[:0]
	for _, label := range labels {
		label.Box = label.Box.Scaled(scale)
		o.scaled = append(o.scaled, label)
	}
	o.out.stream.WriteLabels(drawn, o.scaled)
	o.out.frame(drawn)
	if o.out.observer != nil {
		o.out.observer.Result(r, drawn, labels)
	}
}

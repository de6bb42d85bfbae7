// Package idle spares the decoding of a live camera in whose view nothing moves.
//
// While idle, it keeps the packets since the last key frame, repeats that frame to the pipeline,
// and takes a look three times a second. A look decodes one packet alone. On any sign of change,
// or any doubt, it decodes the packets that it kept, so that analysis misses none of the movement.
package idle

import (
	"slices"
	"time"

	"watchd/capture"
	"watchd/detect"
	"watchd/flow"
	"watchd/watch"
)

const (
	// lookEvery is shorter than the least time from someone's first movement to an event.
	lookEvery = 300 * time.Millisecond
	// lookAgain follows a look that was unsure. With lookEvery, it is the most that a timer runs late.
	lookAgain = 120 * time.Millisecond
	// repeatEvery is half the analysis rate, at which slow cameras give the same actions.
	repeatEvery = 2 * flow.Step
	// The frames for this long after a key frame are spent on sharpening it, and look like movement.
	sharpening = 160 * time.Millisecond

	// After someone moves, it is this long before the looks begin.
	settle        = 10 * time.Second
	settleLying   = 5 * time.Second  // if they have lain down
	settleUpright = 20 * time.Second // while someone who could fall is in view
	// The looks must then find no change for this long.
	proof = time.Second
	// From these, a track is someone standing. A chair that is taken for a person seldom reaches both.
	surelyUpright, sureScore = 0.9, 0.8

	// The kept packets are decoded at once if there are more than this many bytes,
	mostKept = 16 << 20
	// or if catching up would take longer than this.
	longestCatchUp = 600 * time.Millisecond
)

// Decoder decodes a live stream for a pipeline. It is used as a capture.Decoder is.
type Decoder struct {
	// Full decodes every packet while the camera is not idle.
	Full capture.Decoder

	pipeline *watch.Pipeline
	change   changeDetector
	idle     bool
	people   []detect.Box

	lookFrom time.Duration    // no look is taken before this
	keyAt    time.Duration    // the time of the last key frame
	afterKey bool             // that was the last packet
	looked   time.Duration    // when the last look was
	unsure   bool             // and whether it was
	stillFor time.Duration    // how long the looks have found no change
	unseen   []capture.Packet // since the last look
	kept     []capture.Packet // since the held picture; once awake, those still to decode
	keptSize int

	held       capture.Frame // the last key frame
	heldGiven  bool
	repeatTo   time.Duration // the held picture stands for the frames up to here
	given      time.Duration // the time of the last frame received
	packetCost usualCost
}

// New returns a decoder for the frames that p analyses. The caller closes it.
func New(p *watch.Pipeline) *Decoder {
	return &Decoder{pipeline: p, change: changeDetector{mask: p.Masked}, lookFrom: settle, given: -1, repeatTo: -1}
}

// Close frees the decoders.
func (d *Decoder) Close() {
	d.Full.Close()
	d.change.close()
}

// Idle reports whether packets are being kept undecoded.
func (d *Decoder) Idle() bool { return d.idle }

// Leisure returns for how long after a packet the next ones may wait, because they would only be kept.
func (d *Decoder) Leisure(p capture.Packet) time.Duration {
	if !d.idle || d.unsure {
		return 0
	}
	return min(d.looked+lookEvery-p.Time, lookEvery)
}

// See takes each of the pipeline's results.
func (d *Decoder) See(r *watch.Result) {
	d.people = d.people[:0]
	wait, upright, standing := settle, false, false
	for i := range r.People {
		person := &r.People[i]
		d.people = append(d.people, person.Box)
		standing = standing || person.Posture[detect.Upright] >= surelyUpright && person.Score >= sureScore && !person.Lifeless
		if person.Posture[detect.Lying] > 0.5 {
			wait = min(wait, settleLying)
		} else if person.Travelled {
			upright = true
		}
	}
	if upright {
		wait = settleUpright
	}
	if d.pipeline.Stirring() {
		d.Wake()
		d.lookFrom = r.Time + wait
	} else if standing {
		d.Wake() // a fall from standing may start at any moment, and its first frames keep the track on the body
	}
}

// Wake ends idling, as when a viewer needs every frame. It lasts for as long as it is called before each Send.
func (d *Decoder) Wake() {
	d.idle, d.stillFor, d.lookFrom = false, 0, max(d.lookFrom, d.given+proof)
	d.repeatTo = min(d.repeatTo, d.given)
	d.unseen = emptied(d.unseen)
}

// Send gives the decoder a packet. Call Receive until it returns nil before sending another.
func (d *Decoder) Send(p capture.Packet) {
	d.kept, d.keptSize = append(d.kept, p), d.keptSize+len(p.Data)
	tooMany := d.keptSize > mostKept || !p.Key && d.packetCost.of(len(d.kept)) > longestCatchUp
	if p.Damaged || d.idle && (tooMany || p.Format != d.kept[0].Format) {
		d.Wake()
	}
	// Where every frame is a key frame, most are passed over.
	newKey := p.Key && !d.afterKey
	if d.afterKey = p.Key; p.Key {
		d.keyAt = p.Time
	}
	// Looks start from a key frame.
	if p.Time < d.lookFrom || !p.Key && p.Format != d.change.format {
		d.looked = p.Time
		return
	}
	d.unseen = append(d.unseen, p)
	if since := p.Time - d.looked; newKey || since >= lookEvery || d.unsure && since >= lookAgain {
		d.look(p)
	}
}

// look judges the packets since the last look, of which p is the newest.
func (d *Decoder) look(p capture.Packet) {
	defer d.pipeline.Stages.Decode.Since(time.Now())
	var key *capture.Frame
	found := changed
	if p.Key {
		var still bool
		// When awake, the pipeline has seen what changed since the last.
		if key, still = d.change.lookAtKey(p, d.people); still || key != nil && !d.idle {
			found = unchanged
		}
	} else {
		sharp := slices.IndexFunc(d.unseen, func(u capture.Packet) bool { return u.Time-d.keyAt > sharpening })
		found = d.change.lookBetweenKeys(d.unseen[max(min(sharp, len(d.unseen)/2), 0):], d.people)
	}
	since := p.Time - d.looked
	d.unseen, d.looked = emptied(d.unseen), p.Time
	// The first sign of movement is not vouched for, so that analysis still gets it if the next look agrees.
	if d.unsure = found == unsure && !d.unsure; d.unsure {
		return
	}
	if found == changed {
		d.Wake()
		return
	}
	if d.stillFor += since; key != nil && d.stillFor >= proof {
		key.CopyTo(&d.held)
		d.heldGiven = false
		d.idle, d.kept, d.keptSize = true, append(emptied(d.kept), p), len(p.Data)
		d.Full.Close() // it would start again from this key frame
	}
	if d.idle {
		d.repeatTo, d.held.Received = p.Time, p.Received
	}
}

// Receive returns the next frame, or nil when another packet is needed. While idle, it repeats
// the last key frame, as far as the looks have vouched for it.
func (d *Decoder) Receive() (*capture.Frame, error) {
	if d.idle {
		return d.repeat(), nil
	}
	for {
		frame, err := d.Full.Receive()
		switch {
		case frame != nil && frame.Time > d.repeatTo:
			d.given = frame.Time
			return frame, nil
		case frame != nil: // the held picture has stood for it
		case err != nil || len(d.kept) == 0:
			return nil, err
		default:
			if err := d.decodeOldest(); err != nil {
				return nil, err
			}
		}
	}
}

func (d *Decoder) decodeOldest() error {
	p := d.kept[0]
	d.kept, d.keptSize = slices.Delete(d.kept, 0, 1), d.keptSize-len(p.Data)
	began := time.Now()
	defer d.packetCost.add(began)
	defer d.pipeline.Stages.Decode.Since(began)
	return d.Full.Send(p) // libav decodes here, and Receive only hands the frame over
}

func (d *Decoder) repeat() *capture.Frame {
	at := min(max(d.given, d.repeatTo-time.Second)+repeatEvery, d.repeatTo) // a gap in the video stays one
	if flow.Tick(at) <= flow.Tick(d.given) {
		return nil
	}
	d.held.Time, d.held.Repeated = at, d.heldGiven
	d.given, d.heldGiven = at, true
	return &d.held
}

// emptied lets go of the packets' data.
func emptied(packets []capture.Packet) []capture.Packet {
	return slices.Delete(packets, 0, len(packets))
}

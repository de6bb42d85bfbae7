package capture

import (
	"sync"
	"time"

	"github.com/pion/rtp"
)

const (
	// mostSounds bounds the sounds that wait for a frame of video: five seconds of the usual size.
	mostSounds = 250
	// mostSkew is how far sender reports may part sound from picture, against their arrival, and be believed.
	mostSkew = time.Second
	// originDrift is how fast an origin follows packets that come later: one part in so many, far more than clocks differ.
	originDrift = 500
	// originJump is a lateness that shows a jump of the timestamps, and no delay in the network.
	originJump = 2 * time.Second
)

// origin is when a track's time zero would have arrived, by its quickest packets. Jitter only ever makes a packet late.
type origin struct{ at, updated time.Time }

// place returns when a packet with a time would have arrived without jitter.
func (o *origin) place(at time.Duration, received time.Time) time.Time {
	o.at = o.at.Add(received.Sub(o.updated) / originDrift)
	if shown := received.Add(-at); o.updated.IsZero() || shown.Before(o.at) || shown.Sub(o.at) > originJump {
		o.at = shown
	}
	o.updated = received
	return o.at.Add(at)
}

// lipSync hands each sound to the next frame of video, timed against that frame. Whatever
// corrects the video's clock afterwards then moves the sound with it. Over UDP its two methods are called at once.
type lipSync struct {
	track *soundTrack

	mutex        sync.Mutex
	sound, video origin
	stamp        uint32
	ticks        int64
	waiting      []placedSound
}

// placedSound has the time of its start by its arrival, and by the camera's sender reports if there are any.
type placedSound struct {
	Sound
	arrived, taken time.Time
}

func (l *lipSync) hear(p *rtp.Packet, received, taken time.Time) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.ticks, l.stamp = l.ticks+int64(int32(p.Timestamp-l.stamp)), p.Timestamp
	sounds := l.track.unpack(p)
	if len(sounds) == 0 {
		return
	}
	// A packet cannot be sent before its last sample.
	length := sounds[len(sounds)-1].Time + sounds[len(sounds)-1].Duration
	arrived := l.sound.place(l.track.format.Length(l.ticks), received.Add(-length))
	for _, sound := range sounds {
		l.waiting = append(l.waiting, placedSound{sound, arrived, taken})
	}
	l.waiting = l.waiting[max(len(l.waiting)-mostSounds, 0):]
}

func (l *lipSync) attach(p *Packet, received time.Time) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	p.SoundFormat = &l.track.format
	arrived := l.video.place(p.Time, received)
	for _, w := range l.waiting {
		offset := w.arrived.Sub(arrived)
		if reported := w.taken.Sub(p.Taken); !w.taken.IsZero() && !p.Taken.IsZero() && (reported-offset).Abs() < mostSkew {
			offset = reported
		}
		w.Time += offset
		p.Sounds = append(p.Sounds, w.Sound)
	}
	l.waiting = l.waiting[:0]
}

// listen sets up the sound, if there is any. A camera that refuses it is still watched.
func (s *rtspSession) listen() {
	if s.sound == nil {
		return
	}
	if address, _ := s.soundMedia.URL(s.base); address == nil {
		return
	}
	if _, err := s.client.Setup(s.base, s.soundMedia, 0, 0); err != nil {
		// A refusal may have ended the session, so the next connection does not ask.
		s.soundRefused = statusOf(err) != 0
		return
	}
	lips := &lipSync{track: s.sound}
	s.client.OnPacketRTP(s.soundMedia, s.soundMedia.Formats[0], func(p *rtp.Packet) {
		taken, _ := s.client.PacketNTP(s.soundMedia, p)
		lips.hear(p, time.Now(), taken)
	})
	s.units.emit = func(p Packet) {
		lips.attach(&p, time.Now())
		s.emit(p)
	}
}

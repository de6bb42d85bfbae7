package av

// Recoder turns packets of any format into upright H.264 of one size, that of the first picture.
// Their sounds stay with them. The zero value is ready.
type Recoder struct {
	decoder Decoder
	encoder H264Encoder
	format  *Format
	sounds  []Sound // on the video's clock, until a picture carries them
	latest  Packet  // the last that was sent
}

// Recode takes a packet, and returns those that it completes.
func (r *Recoder) Recode(p Packet) (done []Packet, err error) {
	if p.Format != r.format {
		if done, err = r.Drain(); err != nil {
			return done, err
		}
	}
	r.format, r.latest = p.Format, p
	for sound := range p.Heard() {
		r.sounds = append(r.sounds, sound)
	}
	if err := r.decoder.Send(p); err != nil {
		return done, err
	}
	return r.receive(done)
}

// Drain returns the packets that were held back. A key frame may follow it.
func (r *Recoder) Drain() ([]Packet, error) {
	if r.format == nil {
		return nil, nil
	}
	r.format = nil
	r.decoder.Drain()
	defer r.decoder.Close()
	return r.receive(nil)
}

func (r *Recoder) receive(done []Packet) ([]Packet, error) {
	for {
		frame, err := r.decoder.Receive()
		if frame == nil {
			return done, err
		}
		p, err := r.encoder.Encode(frame, false)
		if err != nil {
			return done, err
		}
		r.encoder.size = r.encoder.encoding.layout.size
		p.SoundFormat, p.Sounds, r.sounds = r.latest.SoundFormat, r.sounds, nil
		for i := range p.Sounds {
			p.Sounds[i].Time -= p.Time
		}
		done = append(done, p)
	}
}

// Close frees the recoder's memory.
func (r *Recoder) Close() {
	r.decoder.Close()
	r.encoder.Close()
}

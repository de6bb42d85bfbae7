package av

import (
	"iter"
	"time"
)

// The codecs of sound.
const (
	MuLaw Codec = "pcm_mulaw" // G.711, as in America and Japan
	ALaw  Codec = "pcm_alaw"  // G.711, as elsewhere
	AAC   Codec = "aac"
	Opus  Codec = "opus"
	PCM   Codec = "pcm_s16le"
)

// SoundFormat is what a decoder needs to know besides the sounds.
type SoundFormat struct {
	Codec          Codec
	Rate, Channels int
	// Config is AAC's AudioSpecificConfig, as bytes.
	Config string
}

// Length returns how long some samples last.
func (f SoundFormat) Length(samples int64) time.Duration {
	rate := int64(f.Rate)
	return time.Duration(samples/rate)*time.Second + time.Duration(samples%rate)*time.Second/time.Duration(rate)
}

// Samples returns how many samples come nearest to a length of time.
func (f SoundFormat) Samples(length time.Duration) int64 {
	return int64(length/time.Second)*int64(f.Rate) + int64((length%time.Second*time.Duration(f.Rate)).Round(time.Second)/time.Second)
}

// Sound is one compressed frame of audio.
type Sound struct {
	Format *SoundFormat
	Data   []byte
	// Time is when it begins on the video's clock. Within a Packet it counts from the packet's Time.
	Time     time.Duration
	Duration time.Duration
}

// Heard yields the packet's sounds, with their times on the video's clock.
func (p Packet) Heard() iter.Seq[Sound] {
	return func(yield func(Sound) bool) {
		for _, sound := range p.Sounds {
			if sound.Time += p.Time; !yield(sound) {
				return
			}
		}
	}
}

package capture

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const paceStep = time.Second / 15

func TestAClockAtAnotherRateThanAnnouncedIsCorrected(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for hertz, within := range map[float64]int{1000: 5, 8000: 5, 45000: 14, 60000: 14, 180000: 14, 1e6: 5, 27e6: 5} {
		var (
			p       pace
			began   = time.Now()
			settled time.Duration
		)
		const frames = 900
		from := int(time.Duration(within) * time.Second / paceStep)
		for n := range frames + 1 {
			taken := time.Duration(n) * paceStep
			jitter := time.Duration(random.Int64N(int64(paceStep)))
			switch at := p.correct(time.Duration(float64(taken)*hertz/rtpRate), began.Add(taken+jitter), false); n {
			case from:
				settled = at
			case frames:
				require.InEpsilon(t, taken-time.Duration(from)*paceStep, at-settled, 0.02, "%v Hz", hertz)
			}
		}
	}
}

func TestATrueClockIsLeftAloneWhateverTheNetworkDoes(t *testing.T) {
	const second = time.Second
	for name, arrival := range map[string]func(taken time.Duration) time.Duration{
		"stalls and bursts":  func(at time.Duration) time.Duration { return at.Truncate(5*second) + 5*second },
		"a backlog at first": func(at time.Duration) time.Duration { return max(at/4, at-20*second) },
		"a slow stretch":     func(at time.Duration) time.Duration { return max(at, min(5*at, 10*second)) },
	} {
		var p pace
		began := time.Now()
		for taken := time.Duration(0); taken < time.Minute; taken += paceStep {
			require.Equal(t, taken, p.correct(taken, began.Add(arrival(taken)), false), name)
		}
	}
}

func TestAClockThatComesRightIsBelievedAgain(t *testing.T) {
	var (
		p               pace
		began           = time.Now()
		stamp, at, last time.Duration
	)
	for taken := time.Duration(0); taken < 17*time.Second; taken += paceStep {
		if stamp += paceStep; taken < 10*time.Second {
			stamp -= paceStep - paceStep/90
		}
		last, at = at, p.correct(stamp, began.Add(taken), false)
	}
	require.Equal(t, paceStep, at-last)
}

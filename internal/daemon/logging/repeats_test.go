package logging_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"watchd/internal/daemon/logging"
)

type transcript struct {
	mu    sync.Mutex
	lines []string
}

func (l *transcript) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, text, _ := strings.Cut(strings.TrimSpace(string(line)), " ")
	l.lines = append(l.lines, text)
	return len(line), nil
}

// logged plays a story from midnight, and returns the log's lines, without their times, a day after it.
func logged(t *testing.T, level zapcore.Level, story func(*zap.Logger)) []string {
	var out transcript
	synctest.Test(t, func(*testing.T) {
		now := time.Now()
		time.Sleep(time.Until(time.Date(now.Year(), now.Month(), now.Day()+1, 0, 0, 0, 0, time.Local)))
		story(logging.New(&out, level, new(logging.Secrets)))
		time.Sleep(24 * time.Hour)
	})
	out.mu.Lock()
	defer out.mu.Unlock()
	return out.lines
}

func TestARepeatedFaultIsLoggedOnceAndThenCounted(t *testing.T) {
	story := func(log *zap.Logger) {
		hall := log.Named("hall")
		hall.Info("online")
		for try := range 4 {
			hall.Warn(fmt.Sprintf("port :%d is shut; trying again in %d s", 40000+try, 1<<try))
			time.Sleep(time.Second)
		}
		log.Named("porch").Warn("gone")
		hall.Info("online")
		time.Sleep(time.Hour)
		log.Named("porch").Warn("gone")
	}
	require.Equal(t, []string{
		"INFO hall: online",
		"WARN hall: port :40000 is shut; trying again in 1 s",
		"WARN porch: gone",
		"WARN hall: port :40003 is shut; trying again in 8 s (3 more times, the last at 00:00:03)",
		"INFO hall: online",
		"WARN porch: gone",
	}, logged(t, zap.InfoLevel, story))
	require.Len(t, logged(t, zap.DebugLevel, story), 8)
}

func TestADayOfFlappingTakesTwoLinesAnHourAndIsCountedWhole(t *testing.T) {
	const flaps = 24 * 60 * 3
	lines := logged(t, zap.InfoLevel, func(log *zap.Logger) {
		for range flaps {
			log.Named("hall").Warn("gone")
			time.Sleep(10 * time.Second)
			log.Named("hall").Info("online")
			time.Sleep(10 * time.Second)
		}
	})
	require.LessOrEqual(t, len(lines), 2*(24+3))
	require.Contains(t, lines[len(lines)-1], "online")
	counted := 1
	for _, line := range lines {
		var more int
		if _, err := fmt.Sscanf(line, "WARN hall: gone (%d more", &more); err == nil {
			counted += more
		}
	}
	require.Equal(t, flaps, counted)
}

func TestEventsAndFaultsOfDifferentThingsAreNotFolded(t *testing.T) {
	require.Len(t, logged(t, zap.InfoLevel, func(log *zap.Logger) {
		for _, camera := range []string{"cam1", "cam2", "cam3"} {
			log.Warn("a fall on " + camera + " would reach nobody")
			log.With(zap.String("camera", camera)).Warn("covered")
			log.Info("Fall in the hall")
		}
	}), 9)
}

func TestEndlesslyDifferentFaultsShareOneCount(t *testing.T) {
	lines := logged(t, zap.InfoLevel, func(log *zap.Logger) {
		for i := range 5000 {
			log.Named("http").Warn(fmt.Sprint("client ", i))
		}
		require.NoError(t, log.Sync())
		log.Info("stopped")
	})
	require.Equal(t, []string{
		"WARN http: too many different lines, such as: client 100",
		"WARN http: too many different lines, such as: client 4999 (4899 more times, the last at 00:00:00)",
		"INFO stopped",
	}, lines[100:])
}

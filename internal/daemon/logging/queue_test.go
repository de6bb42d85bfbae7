package logging_test

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/internal/daemon/logging"
)

func TestALogThatNobodyReadsHoldsUpNothingAndCountsWhatItLoses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, writer := io.Pipe()
		queue, began := logging.NewQueue(writer), time.Now()
		const lines = 3000
		for i := range lines {
			fmt.Fprintln(queue, i, strings.Repeat("x", 1000))
		}
		require.Equal(t, 100*time.Millisecond, time.Since(began), "only the first line waits")
		time.Sleep(time.Minute)
		require.True(t, queue.Stalled())

		log, read := bufio.NewScanner(reader), 0
		for log.Scan() && strings.HasPrefix(log.Text(), fmt.Sprint(read, " x")) {
			read++
		}
		require.Contains(t, log.Text(), fmt.Sprintf(" WARN %d lines are lost", lines-read))
		synctest.Wait()
		require.False(t, queue.Stalled())
	})
}

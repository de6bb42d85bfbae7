package daemon

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSystemdHearsAReloadEndWhetherGoodOrBad(t *testing.T) {
	m := newManager(t, offlineCamera)
	hangups := make(chan os.Signal, 1)
	m.daemon.Hangups = hangups
	m.start()
	for _, text := range []string{"listen: 127.0.0.1:0\ncameras: {}\n", "camras: {}\n"} {
		require.NoError(t, os.WriteFile(m.config, []byte(text), 0o600))
		hangups <- syscall.SIGHUP
		require.Equal(t, "RELOADING=1", m.news())
		require.Equal(t, "READY=1", m.news())
		require.Empty(t, m.daemon.Cameras())
		m.requireFeeding()
	}
}

package camera

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestCamerasWithPeopleGetACoreFirstAndNoneWaitsForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		core, order := &turns{cores: 1}, make(chan string, 4)
		ask := func(name string, occupied bool) {
			go func() {
				defer core.take(occupied)()
				order <- name
			}()
			synctest.Wait()
		}
		giveBack := core.take(false)
		ask("empty", false)
		ask("occupied", true)
		require.Empty(t, order)
		giveBack()
		require.Equal(t, []string{"occupied", "empty"}, []string{<-order, <-order})

		core.take(true) // it hangs
		began := time.Now()
		ask("empty", false)
		require.Equal(t, "empty", <-order)
		require.Equal(t, lease, time.Since(began))
	})
}

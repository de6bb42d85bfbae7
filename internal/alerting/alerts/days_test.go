package alerts_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/detect"
	"watchd/internal/alerting/notify"
	"watchd/internal/routine/bed"
	"watchd/internal/testing/testcam"
	"watchd/internal/testing/testhome"
	"watchd/watch"
)

// showUntil plays a person in a bedroom until the bed has a state.
func (b *box) showUntil(person watch.Person, state bed.State) {
	bedroom, n := testhome.Bedroom(detect.Bed), 0
	eventually(b.TB, "the bed's state", func() bool {
		n++
		frame := testcam.Picture(n, testhome.Width, testhome.Height)
		b.camera.Result(&watch.Result{Frame: frame, People: []watch.Person{person}, Room: bedroom}, frame, nil)
		return b.Cameras()[0].Bed == state
	})
}

func TestAnUrgentBedExitIsToldAndItsDayOutlastsARestart(t *testing.T) {
	t.Parallel()
	phone, state := newHook(t, nil), t.TempDir()
	settings := fmt.Sprintf("receivers: {phone: {webhook: '%s'}}\nrules: {rising: {when: bed_exit, urgent: true}}", phone.url)
	b := start(t, state, settings)
	b.showUntil(testhome.Lying, bed.In)
	require.WithinDuration(t, time.Now(), b.Cameras()[0].BedSince, 2*time.Minute)
	b.showUntil(testhome.OnEdge, bed.Edge)
	alert := phone.await(notify.Raised)
	require.Contains(t, alert.Message, "Someone is getting out of bed")
	require.NotEmpty(t, alert.Code)
	require.True(t, b.Cameras()[0].BedExit)
	exits := func() (sum int) {
		all, err := b.Days(room, 2)
		require.NoError(t, err)
		for _, d := range all {
			sum += d.BedExits
		}
		return sum
	}
	eventually(t, "the exit in its day", func() bool { return exits() == 1 })
	b.stop()
	b = start(t, state, settings)
	eventually(t, "a tick", func() bool { return b.Cameras()[0].Bed != "" })
	require.Equal(t, 1, exits())
}

func TestTheMorningMessageGoesOnceToItsReceivers(t *testing.T) {
	t.Parallel()
	family, nurse, state := newHook(t, nil), newHook(t, nil), t.TempDir()
	settings := fmt.Sprintf("time_zone: UTC\nreceivers: {family: {webhook: '%s'}, nurse: {webhook: '%s'}}\nmorning: {at: '%s', notify: family}",
		family.url, nurse.url, time.Now().UTC().Format("15:04"))
	b := start(t, state, settings)
	first := family.await(notify.Morning)
	require.Regexp(t, `^flat 2, \w+day morning$`, first.Title)
	require.Equal(t, "Nothing was seen.", first.Message)
	b.stop()
	b = start(t, state, settings)
	b.report("fall", 1)
	family.await(notify.Raised)
	require.Equal(t, notify.Raised, nurse.nth(0).Kind)
	for _, r := range family.taken() {
		require.True(t, r.Kind != notify.Morning || r.ID == first.ID)
	}
}

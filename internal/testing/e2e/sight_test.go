package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"watchd/internal/alerting/notify"
)

func TestABlindCameraLooksWellNowhere(t *testing.T) {
	t.Parallel()
	phone := newInbox(t)
	config := walker(t).config() + "    masks: {all: {points: [[0, 0], [1, 0], [1, 1], [0, 1]]}}\nrules: {sight: {when: impaired, for: 2s}}\n"
	d, b := start(t, config+phone.config), newBrowser(t)
	phone.await(t, "the fault", func(a notify.Alert) bool { return a.Event.Action == "impaired" })

	b.open(d.link)
	b.awaitState("All masked")
	b.awaitText(".caveat", "shrink them under Zones")
	b.awaitText(".people", "Cannot tell")
	b.awaitText("#sight", "A fall could be missed on hall. Masks hide")
	require.False(t, evaluate[bool](b, one(".state.good")+" !== null"))
	b.screenshot("blind")
	b.open(d.url + "/#system")
	b.awaitText(".camera .problem", "Masks hide the whole picture")

	require.Regexp(t, `watchd_camera_sees{camera="hall"} 0\n(?s:.*)watchd_camera_trouble{camera="hall",cause="masked",expected="false"} 1\n`, string(d.fetch("/metrics", "")))
	out, _, exit := askStatus(t, "--state", d.state)
	require.Equal(t, 2, exit)
	require.Regexp(t, `\nhall +masked (?s:.*)\nFault: hall: masks hide`, out)
}

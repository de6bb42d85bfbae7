package e2e

import "testing"

func TestACameraThatIsScrolledFarAwayIsNotSent(t *testing.T) {
	t.Parallel()
	d, b := start(t, shoot(t, 320, 180, likeACamera).config()), newBrowser(t)
	b.open(d.link)
	b.awaitState("Live")
	evaluate[string](b, one(".cameras")+`.style.paddingTop = "500vh"`)
	d.await("hall", "the viewer to leave", func(s status) bool { return s.Viewers == 0 })
	b.awaitState("Connecting")
	evaluate[bool](b, one(".tile")+`.scrollIntoView(), true`)
	b.awaitState("Live")
	d.await("hall", "one viewer", func(s status) bool { return s.Viewers == 1 })
}

package sight

import "encoding/json"

// keepViewEvery is after how many looks the stored view is brought up to date, which spares the disk.
const keepViewEvery = 3600

// memory is what a Monitor has learned of its room.
type memory struct {
	Darkness habit  `json:"darkness"`
	Slowness habit  `json:"slowness"`
	Layout   string `json:"layout"`
	Rotate   int    `json:"rotate"`
	View     []byte `json:"view"`
}

// keptView is the usual view as it was last stored.
type keptView struct {
	packed  []byte
	learned int // the view's count of looks at that time
}

// Memory returns what should outlast the process: the usual view, and the hours of darkness. It seldom changes.
func (m *Monitor) Memory() string {
	if v := &m.view; v.learned > 0 && (m.kept.packed == nil || v.learned-m.kept.learned >= keepViewEvery) {
		m.kept = keptView{v.usual.pack(), v.learned}
	}
	text, _ := json.Marshal(memory{m.darkness, m.slowness, m.layout, m.rotate, m.kept.packed}) // plain values
	return string(text)
}

// Remember takes up an earlier Memory, after the layout and the rotation have been set. What does not fit is learned anew.
func (m *Monitor) Remember(text string) {
	var stored memory
	if json.Unmarshal([]byte(text), &stored) != nil {
		return
	}
	m.darkness, m.slowness = stored.Darkness, stored.Slowness
	if stored.Layout == m.layout && stored.Rotate == m.rotate && len(stored.View) == packedEdges {
		m.view.usual.unpack(stored.View)
		m.view.learned = viewMemory
		m.kept = keptView{stored.View, viewMemory}
	}
}

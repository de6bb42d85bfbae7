package flow

const (
	bands   = 6 // from top to bottom
	reaches = 3 // trunk, beside it, and arm's length; left and right count together
	// smallZones are each band's reaches. The large ones are whole bands, whole reaches and the whole crop.
	smallZones = bands * reaches
	zones      = smallZones + bands + reaches + 1
	// zoneChannels is four quantities for each zone.
	zoneChannels = 4 * zones
)

// zoneSums holds four quantities for each zone. Zones are the same in a mirror, and so from
// either side of a person.
type zoneSums [zones][4]float32

// zoneOf gives each cell's small zone.
var zoneOf = func() (table [cells]uint8) {
	for i := range table {
		x := i % grid
		out := max(x-grid/2, grid/2-1-x)
		table[i] = uint8(i/grid*bands/grid*reaches + min(out/(grid/8), reaches-1))
	}
	return table
}()

// offset gives a row's or column's distance from the crop's centre, in crop sides.
var offset = func() (table [grid]float32) {
	for i := range table {
		table[i] = (float32(i) - (grid-1)/2.0) / grid
	}
	return table
}()

// pool fills in the large zones from the small.
func (z *zoneSums) pool() {
	for i := range smallZones {
		for k, v := range z[i] {
			z[smallZones+i/reaches][k] += v
			z[smallZones+bands+i%reaches][k] += v
			z[zones-1][k] += v
		}
	}
}

// whole returns the sums over the whole crop.
func (z *zoneSums) whole() *[4]float32 { return &z[zones-1] }

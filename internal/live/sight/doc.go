// Package sight gives a camera its one answer to "would a fall be noticed now?", with the cause and the remedy.
//
// A Monitor takes each analysed frame, and what the live camera knows of its video. It reads no clock, so
// it works the same on recordings. The rules turn its troubles into events, and everything else shows its State.
package sight

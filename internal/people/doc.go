// Package people keeps one identity and one state for each person in a camera's view, and raises
// fall, down and up from that state.
//
// A person is upright, seated, resting on furniture or on the floor, and is in view or not. Two
// looks tell which. The quick look is the tracker and the action model, on every frame. The second
// look is a strong network, which the Monitor asks for when someone has come to rest, is lost, or
// may have fallen. Its opinion stands for as long as the picture there does not change, and the
// quick look decides in between. Without a second look, the quick look decides everything.
//
// Being on the floor raises the alarm. A fall that is seen only makes it sooner.
//
// Inside the package, boxes are in pixels, and times are seconds on the video's clock.
package people

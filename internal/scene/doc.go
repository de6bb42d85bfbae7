// Package scene draws jointed figures that act out a script in a furnished room, and knows the
// truth about every frame. Tests use it in place of footage, and training for extra variety. It
// is never evidence of accuracy.
//
// The same scene always gives the same pictures. Lengths are in metres, times in seconds and
// angles in degrees. The floor is the x-z plane and y points up. Heading 0 faces along z, and
// heading 90 along x.
package scene

// Package e2e holds the tests that use watchd as its users do: the built program,
// a camera, and headless Chromium.
package e2e

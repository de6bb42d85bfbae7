// Package testpeer runs the programs that talk to the daemon, on loopback: an MQTT broker and a WebRTC viewer.
package testpeer

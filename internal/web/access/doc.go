// Package access keeps, in the state folder, what decides who is let in: the tokens, the key
// that signs sessions and links, the generated certificate, and where the daemon is found.
//
// The daemon and the command line use the same files, also at the same time.
package access

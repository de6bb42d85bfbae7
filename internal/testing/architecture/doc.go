// Package architecture holds the tests that keep the code and docs/architecture.md in agreement.
package architecture

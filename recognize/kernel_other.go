//go:build !amd64

package recognize

var correlate, boost = correlatePlain, boostPlain

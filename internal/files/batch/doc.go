// Package batch runs the pipeline over many recordings, on all cores, for the commands that read files.
package batch

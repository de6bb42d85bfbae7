// Package logging sets up the daemon's log, and keeps secrets and repeats out of it.
//
// Log a fault each time that it happens, under a name for what has it, such as a camera.
package logging

import (
	"io"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// New returns a logger that writes one line for each entry, with the secrets masked.
// A logger's name starts the message. Unless the level lets debug lines through, a fault that
// repeats is written once, and later with a count. Sync writes the counts that are still held.
func New(w io.Writer, level zapcore.LevelEnabler, secrets *Secrets) *zap.Logger {
	encoder := zapcore.NewConsoleEncoder(zapcore.EncoderConfig{
		TimeKey: "time", LevelKey: "level", NameKey: "name", MessageKey: "message",
		ConsoleSeparator: " ",
		EncodeTime:       zapcore.RFC3339TimeEncoder,
		EncodeLevel:      zapcore.CapitalLevelEncoder,
		EncodeDuration:   zapcore.StringDurationEncoder,
		EncodeName:       func(name string, to zapcore.PrimitiveArrayEncoder) { to.AppendString(name + ":") },
	})
	out := zapcore.NewCore(encoder, zapcore.Lock(zapcore.AddSync(maskedWriter{w, secrets})), level)
	return zap.New(folder{repeats: &repeats{Core: out, spells: map[string]*spell{}}})
}

type maskedWriter struct {
	to      io.Writer
	secrets *Secrets
}

// Write takes one whole entry.
func (w maskedWriter) Write(entry []byte) (int, error) {
	_, err := io.WriteString(w.to, w.secrets.Line(string(entry))+"\n")
	return len(entry), err
}

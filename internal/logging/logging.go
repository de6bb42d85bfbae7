// Package logging sets up the daemon's log, and keeps secrets out of it.
package logging

import (
	"io"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// New returns a logger that writes one line for each entry, with the secrets masked.
// A logger's name, such as a camera's, starts the message.
func New(w io.Writer, level zapcore.Level, secrets *Secrets) *zap.Logger {
	encoder := zapcore.NewConsoleEncoder(zapcore.EncoderConfig{
		TimeKey: "time", LevelKey: "level", NameKey: "name", MessageKey: "message",
		ConsoleSeparator: " ",
		EncodeTime:       zapcore.RFC3339TimeEncoder,
		EncodeLevel:      zapcore.CapitalLevelEncoder,
		EncodeDuration:   zapcore.StringDurationEncoder,
		EncodeName:       func(name string, to zapcore.PrimitiveArrayEncoder) { to.AppendString(name + ":") },
	})
	return zap.New(zapcore.NewCore(encoder, zapcore.Lock(zapcore.AddSync(maskedWriter{w, secrets})), level))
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

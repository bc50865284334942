package config

import (
	"cmp"
	"log/slog"
	"os"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// Logger returns one that hides the given secrets, and the extractors' keys, wherever an error's text repeats them.
func (c Server) Logger(secrets []string) (*slog.Logger, error) {
	var level slog.Level
	if err := level.UnmarshalText([]byte(cmp.Or(c.LogLevel, "info"))); err != nil {
		return nil, fault.New(fault.BadInput, "the log level %q is not debug, info, warn or error", c.LogLevel)
	}
	for _, e := range c.Extractors {
		secrets = append(secrets, os.Getenv(e.KeyEnv))
	}
	var pairs []string
	for _, secret := range secrets {
		if secret != "" {
			pairs = append(pairs, secret, "[hidden]")
		}
	}
	hide := strings.NewReplacer(pairs...)
	options := &slog.HandlerOptions{Level: level, ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if kind := a.Value.Kind(); a.Key != slog.LevelKey && (kind == slog.KindString || kind == slog.KindAny) {
			a.Value = slog.StringValue(hide.Replace(a.Value.String()))
		}
		return a
	}}
	switch c.LogFormat {
	case "", "text":
		return slog.New(slog.NewTextHandler(c.Log, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(c.Log, options)), nil
	}
	return nil, fault.New(fault.BadInput, "the log format %q is not text or json", c.LogFormat)
}

package notify

import (
	"context"
	"errors"
)

// unusable stands in for a receiver that lacks a secret. It takes nothing, so its alerts wait until the secret is back.
type unusable struct {
	cause   string
	trouble func(error)
}

func (u unusable) Send(context.Context, Alert) error { return errors.New(u.cause) }

func (u unusable) Run(context.Context) { u.trouble(errors.New(u.cause)) }

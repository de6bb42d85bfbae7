package notify

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"watchd/internal/config"
)

const (
	// An emergency sounds every pushoverRetry, which is the shortest allowed. Pushover stops after 50 times.
	pushoverRetry  = 30 * time.Second
	pushoverExpire = 50 * pushoverRetry
	// A test sounds for a shorter time, in case its phone lies in a drawer.
	pushoverTestExpire = 5 * time.Minute

	// Pushover's limits, in characters, and in bytes for the picture.
	pushoverTitle, pushoverMessage, pushoverURL, pushoverPicture = 250, 1024, 512, 5 << 20
)

// pushover sends an alarm at emergency priority, which the service repeats until someone acknowledges it or watchd cancels it.
type pushover struct {
	*ringing
	settings config.Receiver
}

func newPushover(settings config.Receiver, box Box, trouble func(error)) *pushover {
	p := &pushover{settings: settings}
	p.ringing = newRinging(settings.Name, box, p, trouble)
	return p
}

type pushoverReply struct {
	Status, Acknowledged, Expired int
	Receipt                       string
	Errors                        []string
}

func (p *pushover) call(ctx context.Context, path string, form url.Values) (reply pushoverReply, err error) {
	server := strings.TrimRight(cmp.Or(p.settings.Server, "https://api.pushover.net"), "/")
	if err = exchange(ctx, server+"/1/"+path, form, "", "", &reply); err == nil && reply.Status != 1 {
		err = &statusError{status: http.StatusBadRequest, words: shortened(strings.Join(reply.Errors, "; "), maxWords)}
	}
	if err != nil {
		return reply, gentleError{err}
	}
	return reply, nil
}

func (p *pushover) Send(ctx context.Context, a Alert) error {
	defer p.review()
	rings := p.has(a.Code)
	if rings && a.Kind == Repeat {
		return nil // Pushover is repeating it
	}
	form := url.Values{
		"token": {p.settings.Token}, "user": {p.settings.Pushover}, "priority": {"0"},
		"title": {shortened(a.Title, pushoverTitle)}, "message": {shortened(a.Message, pushoverMessage)},
	}
	if a.URL != "" && len(a.URL) <= pushoverURL {
		form.Set("url", a.URL)
		form.Set("url_title", "Open watchd")
	}
	expire := pushoverExpire
	if a.Kind == Test {
		expire = pushoverTestExpire
	}
	switch {
	case a.isLateTest():
		form.Set("priority", "-1")
	case !rings && p.box.Awaits(a.Code):
		form.Set("priority", "2")
		form.Set("retry", fmt.Sprint(pushoverRetry.Seconds()))
		form.Set("expire", fmt.Sprint(expire.Seconds()))
		form.Set("sound", "persistent")
	case a.Code != "":
		form.Set("priority", "1")
	}
	reply, err := p.post(ctx, form, a.picture(&p.settings, p.box))
	if err == nil && reply.Receipt != "" {
		p.add(ring{Ref: reply.Receipt, Code: a.Code, Until: time.Now().Add(expire + time.Minute)})
	}
	return err
}

// post leaves out a picture that is refused, since the words must still get there.
func (p *pushover) post(ctx context.Context, form url.Values, picture []byte) (pushoverReply, error) {
	if len(picture) > 0 && len(picture) <= pushoverPicture {
		form.Set("attachment_base64", base64.StdEncoding.EncodeToString(picture))
		form.Set("attachment_type", "image/jpeg")
		reply, err := p.call(ctx, "messages.json", form)
		if refusal, ok := errors.AsType[*statusError](err); !ok || refusal.status != http.StatusRequestEntityTooLarge && !strings.Contains(refusal.words, "attachment") {
			return reply, err
		}
		form.Del("attachment_base64")
		form.Del("attachment_type")
	}
	return p.call(ctx, "messages.json", form)
}

func (p *pushover) poll(ctx context.Context, receipt string) (answered, over bool, err error) {
	reply, err := p.call(ctx, "receipts/"+url.PathEscape(receipt)+".json?token="+p.settings.Token, nil)
	return reply.Acknowledged == 1, reply.Expired == 1, err
}

func (p *pushover) silence(ctx context.Context, receipt string) error {
	_, err := p.call(ctx, "receipts/"+url.PathEscape(receipt)+"/cancel.json", url.Values{"token": {p.settings.Token}})
	return err
}

package daemon

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"watchd/internal/config"
	"watchd/internal/live/learning"
	"watchd/recognize"
)

// plan is the way from the running cameras to those of a configuration. A changed camera is both dropped and fresh.
type plan struct {
	all, fresh, dropped []*feed
	learning            []learning.Settings
}

// prepare loads the models, and opens the cameras that are new or changed: all of them, or none.
func (d *Daemon) prepare(cfg *config.Config) (*plan, error) {
	d.hideSecrets(cfg)
	base, err := recognize.Load(cfg.Model)
	if err != nil {
		return nil, err
	}
	p, models := &plan{}, map[string]*recognize.Model{cfg.Model: base}
	for _, settings := range cfg.Cameras {
		path := cmp.Or(settings.Model, cfg.Model)
		if models[path] == nil {
			models[path], err = recognize.Load(path)
		}
		if err == nil {
			err = d.plan(p, settings, models[path])
		}
		if err != nil {
			stopCameras(p.fresh)
			return nil, fmt.Errorf("%s: %w", settings.Name, err)
		}
	}
	p.dropped = slices.DeleteFunc(slices.Clone(d.feeds()), func(f *feed) bool { return slices.Contains(p.all, f) })
	return p, nil
}

func (d *Daemon) plan(p *plan, settings config.Camera, model *recognize.Model) error {
	learns := learning.Settings{ID: settings.ID, Name: settings.Name, Base: model, Adapt: settings.Adapts(), Sources: settings.LearnFrom}
	if i := slices.IndexFunc(d.feeds(), func(f *feed) bool { return f.settings.SameFeed(settings) }); i >= 0 {
		p.all = append(p.all, d.feeds()[i])
	} else {
		f, err := d.openCamera(settings, model)
		if err != nil {
			return err
		}
		p.all, p.fresh, learns.Use = append(p.all, f), append(p.fresh, f), f.pipeline.SetModel
	}
	p.learning = append(p.learning, learns)
	return nil
}

// install joins the fresh cameras to learning and alerts, which must know of them by now.
func (d *Daemon) install(p *plan) {
	for _, f := range p.fresh {
		f.learner, _ = d.learning.Camera(f.Name()) // it was just configured
		alerting := d.alerts.Camera(f.Name())
		f.Observe(d.observer(f, alerting))
		alerting.Attach(f.Feed, f.pipeline)
		d.alerts.TellMistakes(f.Name())
		d.recall(f)
	}
	d.cameras.Store(&p.all)
}

func (p *plan) summary() string {
	var text strings.Builder
	find := func(among []*feed, f *feed) int {
		return slices.IndexFunc(among, func(o *feed) bool { return o.settings.ID == f.settings.ID })
	}
	for _, f := range p.fresh {
		switch i := find(p.dropped, f); {
		case i < 0:
			text.WriteString("; added " + f.Name())
		case p.dropped[i].Name() == f.Name():
			text.WriteString("; restarted " + f.Name())
		default:
			text.WriteString("; renamed " + p.dropped[i].Name() + " to " + f.Name())
		}
	}
	for _, f := range p.dropped {
		if find(p.fresh, f) < 0 {
			text.WriteString("; removed " + f.Name())
		}
	}
	return text.String()
}

func (d *Daemon) hideSecrets(cfg *config.Config) {
	for _, secret := range cfg.Secrets {
		d.secrets.Add("", secret)
	}
	d.secrets.Add(cfg.WebRTC.TURNUsername, cfg.WebRTC.TURNPassword)
	d.secrets.Add("", cfg.WebRTC.TURNSecret)
	for _, c := range cfg.Cameras {
		d.secrets.AddQuery(c.Source)
		d.secrets.AddQuery(c.Substream)
	}
	for _, r := range cfg.Receivers {
		d.secrets.Add(r.Credentials())
		d.secrets.Add("", r.Token)
		d.secrets.Add("", r.Secret)
		for _, value := range r.Headers {
			d.secrets.AddKey(value)
		}
		_, address := r.Kind()
		d.hideAddress(address)
	}
	d.hideAddress(cfg.Heartbeat.URL)
}

// hideAddress covers a receiver's path too, which is all that guards most webhooks and ntfy topics.
func (d *Daemon) hideAddress(address string) {
	d.secrets.AddQuery(address)
	if u, err := url.Parse(address); err == nil {
		password, _ := u.User.Password()
		d.secrets.Add(u.User.Username(), password)
		d.secrets.AddKey(u.Path)
	}
}

package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// Receiver is somewhere that alerts go. It has the address of exactly one kind.
type Receiver struct {
	Name     string `yaml:"-"`
	Webhook  string `yaml:"webhook" secret:"true" doc:"An address to post alerts to."`
	Ntfy     string `yaml:"ntfy" secret:"true" doc:"An ntfy topic's address."`
	MQTT     string `yaml:"mqtt" secret:"true" doc:"A broker's address, with mqtt:// or mqtts://."`
	Pushover string `yaml:"pushover" secret:"true" doc:"A Pushover user or group key."`
	Twilio   string `yaml:"twilio" secret:"true" doc:"A phone number to call through Twilio, such as +447700900123."`
	Email    string `yaml:"email" secret:"true" doc:"A mail server's address, with smtp:// or smtps://."`

	Username string `yaml:"username" secret:"true" doc:"The user name to sign in with."`
	Password string `yaml:"password" secret:"true" doc:"The password to sign in with."`
	Token    string `yaml:"token" secret:"true" doc:"A bearer token for a webhook or ntfy, or Pushover's application token."`
	Snapshot *bool  `yaml:"snapshot" want:"true or false" doc:"Send the event's picture. On by default for MQTT only."`

	Secret      string            `yaml:"secret" secret:"true" doc:"The key that signs a webhook's requests."`
	Body        string            `yaml:"body" doc:"A webhook's body, with fields such as {{title}}."`
	ContentType string            `yaml:"content_type" doc:"The type of that body. The default is JSON."`
	Headers     map[string]string `yaml:"headers" want:"names and values, such as {X-Api-Key: abc}" secret:"true" doc:"Further headers for a webhook."`

	From   string `yaml:"from" doc:"The sender's email address, or the Twilio number that calls."`
	To     Names  `yaml:"to" want:"a list of email addresses, such as [ana@example.org]" doc:"Where email goes."`
	Server string `yaml:"server" doc:"An address to use in place of Pushover's or Twilio's own."`

	Discovery string `yaml:"discovery" doc:"Home Assistant's discovery prefix, or off."`

	// Unusable is why nothing can be sent to it: a secret is missing. The other fields are then unchecked.
	Unusable string `yaml:"-"`
}

func (r *Receiver) setName(name string) { r.Name = name }

// receiverKind is one kind of receiver, with a Receiver's address for it.
type receiverKind struct {
	name, address string
	// schemes is nil for an address that is no URL.
	schemes []string
	// keys are those that it takes, of the ones that not every kind does.
	keys []string
	// check looks at what is particular to it.
	check func() (key string, err error)
}

// kinds has a line for each kind that package notify makes.
func (r *Receiver) kinds() []receiverKind {
	web := []string{"https", "http"}
	return []receiverKind{
		{"webhook", r.Webhook, web, []string{"token", "secret", "body", "content_type", "headers"}, r.checkRequest},
		{"ntfy", r.Ntfy, web, []string{"token"}, r.checkTopic},
		{"mqtt", r.MQTT, []string{"mqtt", "mqtts"}, []string{"discovery"}, r.checkDiscovery},
		{"pushover", r.Pushover, nil, []string{"token", "server"}, r.checkPushover},
		{"twilio", r.Twilio, nil, []string{"from", "server"}, r.checkTwilio},
		{"email", r.Email, []string{"smtp", "smtps"}, []string{"from", "to"}, r.checkEmail},
	}
}

// Kind returns the key that holds the receiver's address, such as ntfy, and that address.
func (r *Receiver) Kind() (kind, address string) {
	for _, k := range r.kinds() {
		if k.address != "" {
			return k.name, k.address
		}
	}
	return "", ""
}

// Credentials returns the username and password, whether they have keys or stand in the address.
func (r *Receiver) Credentials() (username, password string) {
	_, address := r.Kind()
	return (&Camera{Source: address, Username: r.Username, Password: r.Password}).Credentials()
}

// SendsSnapshots is off by default where the pictures would leave the house.
func (r *Receiver) SendsSnapshots() bool {
	if r.Snapshot == nil {
		return r.MQTT != ""
	}
	return *r.Snapshot
}

// BodyFields are what a webhook's body can hold, each as {{name}}.
var BodyFields = []string{"id", "kind", "box", "title", "message", "event_id", "time", "camera", "action", "rule", "zone", "urgent", "url", "acknowledge_url"}

var (
	bodyField = regexp.MustCompile(`\{\{ *\.?(\w+) *\}\}`)
	// ntfy allows 64 characters, and acknowledgements come back on the topic with "-ack" added.
	ntfyTopic = regexp.MustCompile(`^[-_A-Za-z0-9]{1,60}$`)
)

// FillBody returns the body with each {{name}} replaced.
func (r *Receiver) FillBody(value func(name string) string) string {
	return bodyField.ReplaceAllStringFunc(r.Body, func(field string) string {
		return value(strings.ToLower(bodyField.FindStringSubmatch(field)[1]))
	})
}

func (r *Receiver) check() (key string, err error) {
	given := slices.DeleteFunc(r.kinds(), func(k receiverKind) bool { return k.address == "" })
	if len(given) != 1 {
		var names []string
		for _, k := range r.kinds() {
			names = append(names, strconv.Quote(k.name))
		}
		last := len(names) - 1
		return "", fmt.Errorf("a receiver has one of %s and %s, with its address", strings.Join(names[:last], ", "), names[last])
	}
	kind := given[0]
	for key, set := range map[string]bool{
		"token": r.Token != "", "secret": r.Secret != "", "body": r.Body != "",
		"content_type": r.ContentType != "", "headers": r.Headers != nil, "discovery": r.Discovery != "",
		"from": r.From != "", "to": r.To != nil, "server": r.Server != "",
	} {
		if set && !slices.Contains(kind.keys, key) {
			return key, fmt.Errorf("does not go with %s", kind.name)
		}
	}
	if !httpguts.ValidHeaderFieldValue(r.Token) {
		return "token", errors.New("must be one line")
	}
	if err := checkAddress(kind.address, kind.schemes...); err != nil && kind.schemes != nil {
		return kind.name, err
	}
	if err := checkAddress(r.Server, "https", "http"); err != nil && r.Server != "" {
		return "server", err
	}
	return kind.check()
}

func (r *Receiver) checkDiscovery() (key string, err error) {
	if strings.ContainsAny(r.Discovery, "#+") {
		return "discovery", errors.New("a topic cannot hold # or +")
	}
	return "", nil
}

func (r *Receiver) checkTopic() (key string, err error) {
	if u, err := url.Parse(r.Ntfy); err == nil && (!ntfyTopic.MatchString(path.Base(u.Path)) || u.RawQuery != "") {
		return "ntfy", errors.New("must end with a topic of up to 60 letters, digits, - and _, as in https://ntfy.sh/a-long-secret-name")
	}
	return "", nil
}

func (r *Receiver) checkRequest() (key string, err error) {
	for name, value := range r.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return "headers", errors.New("a header's name is one word, and its value one line")
		}
	}
	if r.ContentType = strings.TrimSpace(r.ContentType); r.ContentType == "" {
		r.ContentType = "application/json"
	}
	var used []string
	sample := r.FillBody(func(name string) string {
		used = append(used, name)
		if name == "event_id" || name == "urgent" {
			return "0" // these may stand outside quotes
		}
		return "x"
	})
	if r.Body != "" && strings.Contains(r.ContentType, "json") && !json.Valid([]byte(sample)) {
		return "body", errors.New(`is not JSON; put each {{field}} inside "quotes", or set content_type`)
	}
	return "body", allKnown("field", used, BodyFields)
}

// checkAddress does not quote the address, which may hold a secret.
func checkAddress(address string, schemes ...string) error {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || !slices.Contains(schemes, u.Scheme) {
		return fmt.Errorf("must be an address that starts with %s://; a password with symbols goes in its own key", strings.Join(schemes, ":// or "))
	}
	if port, err := strconv.ParseUint(u.Port(), 10, 16); u.Port() != "" && (err != nil || port == 0) {
		return errors.New("its port must be from 1 to 65535")
	}
	return nil
}

package config

import (
	"errors"
	"fmt"
	"net/mail"
	"regexp"
	"strings"
)

var (
	pushoverKey = regexp.MustCompile(`^[A-Za-z0-9]{30}$`)
	twilioSID   = regexp.MustCompile(`^(AC|SK)[0-9a-fA-F]{32}$`)
	phoneNumber = regexp.MustCompile(`^\+[1-9]\d{6,14}$`)
	phoneMarks  = strings.NewReplacer(" ", "", "-", "", "(0)", "", "(", "", ")", "")
)

func (r *Receiver) checkPushover() (key string, err error) {
	switch {
	case !pushoverKey.MatchString(r.Pushover):
		return "pushover", errors.New("must be the user key from Pushover's dashboard, which has 30 letters and digits")
	case !pushoverKey.MatchString(r.Token):
		return "token", errors.New(`pushover needs "token": the API token of an application made at pushover.net, which has 30 letters and digits`)
	}
	return "", nil
}

func (r *Receiver) checkTwilio() (key string, err error) {
	const form = "with + and the country's code, such as +447700900123"
	switch r.Twilio, r.From = phoneMarks.Replace(r.Twilio), phoneMarks.Replace(r.From); {
	case !phoneNumber.MatchString(r.Twilio):
		return "twilio", errors.New("must be the number to call, " + form)
	case !phoneNumber.MatchString(r.From):
		return "from", errors.New(`twilio needs "from": your Twilio number, ` + form)
	case !twilioSID.MatchString(r.Username):
		return "username", errors.New(`twilio needs "username": the Account SID, which starts with AC, or an API key's SID`)
	case r.Password == "":
		return "password", errors.New(`twilio needs "password": the auth token, or the API key's secret`)
	case r.SendsSnapshots():
		return "snapshot", errors.New("does not go with twilio")
	}
	return "", nil
}

func (r *Receiver) checkEmail() (key string, err error) {
	if _, err := mail.ParseAddress(r.From); err != nil {
		return "from", errors.New(`email needs "from", with the sender's address`)
	}
	if len(r.To) == 0 {
		return "to", errors.New(`email needs "to", with one address or more`)
	}
	if username, password := r.Credentials(); username == "" && password != "" {
		return "password", errors.New(`needs "username", which is often the sender's address`)
	}
	for _, address := range r.To {
		if _, err := mail.ParseAddress(address); err != nil {
			return "to", fmt.Errorf("%q is not an email address", address)
		}
	}
	return "", nil
}

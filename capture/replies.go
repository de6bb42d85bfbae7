package capture

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/bluenviron/gortsplib/v5/pkg/base"
)

var (
	sessionPattern = regexp.MustCompile(`^([^;]*)(?:.*?(;)\s*(timeout=\d{1,6}))?`)
	// transportPattern finds the parameters that gortsplib needs, where they are well formed. It would refuse others that are not.
	transportPattern = regexp.MustCompile(`\b(?:multicast|(?:interleaved|server_port)=\d{1,5}(?:-\d{1,5})?|source=[\d.]+)`)
	channelPattern   = regexp.MustCompile(`(interleaved=\d+)-\d+`)
)

// mendReply changes what is off the standard in the reply to a request, so that gortsplib takes it as other players do.
func mendReply(request *base.Request, reply *base.Response) {
	// One request is open at a time, and some cameras number their replies wrongly.
	delete(reply.Header, "CSeq")
	if session := reply.Header["Session"]; len(session) > 0 {
		reply.Header["Session"] = base.HeaderValue{strings.Join(sessionPattern.FindStringSubmatch(session[0])[1:], "")}
	}
	switch status := reply.StatusCode; {
	case request.Method == base.Options && (status == base.StatusMethodNotAllowed || status == base.StatusNotImplemented):
		reply.StatusCode = base.StatusOK
	case request.Method == base.Setup && status == base.StatusOK:
		reply.Header["Transport"] = base.HeaderValue{mendTransport(request.Header["Transport"][0], strings.Join(reply.Header["Transport"], ";"))}
	}
}

// mendTransport fills in what an answer leaves out from what was asked for.
func mendTransport(asked, answer string) string {
	answer = strings.ToLower(answer)
	profile, _, _ := strings.Cut(asked, ";")
	profile, overTCP := strings.CutSuffix(profile, "/TCP")
	switch {
	case strings.Contains(answer, "/tcp"), strings.Contains(answer, "interleaved"):
		overTCP = true
	case strings.Contains(answer, "rtp/"):
		overTCP = false
	}
	if overTCP {
		profile += "/TCP"
		if !strings.Contains(answer, "interleaved=") {
			answer += ";" + cmp.Or(channelPattern.FindString(asked), "interleaved=0")
		}
	}
	// RTCP is taken to be on the channel after the video's, whatever the answer says.
	parameters := transportPattern.FindAllString(channelPattern.ReplaceAllString(answer, "$1"), -1)
	return strings.Join(append([]string{profile}, parameters...), ";")
}

// baseOf returns the address that a description's tracks are relative to. Of the session's control
// attribute and the Content-Base header, the first that can be made into an address counts.
func baseOf(asked *base.URL, control string, contentBase base.HeaderValue) *base.URL {
	if address, err := base.ParseURL(control); err == nil {
		return address
	}
	for _, text := range contentBase {
		switch {
		case strings.HasPrefix(text, "/"):
			text = asked.Scheme + "://" + asked.Host + text
		case hostPattern.MatchString(text), strings.HasPrefix(text, asked.Hostname()+"/"):
			text = asked.Scheme + "://" + text
		}
		if address, err := base.ParseURL(text); err == nil && address.Host != "" {
			return address
		}
	}
	return asked.Clone()
}

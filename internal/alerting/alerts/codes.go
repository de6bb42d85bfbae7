package alerts

import (
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"watchd/internal/alerting/store"
)

// An acknowledgement code is a claim, a dash and a signature. The claim is an event's ID, with a dot and
// the round after the first one, or else that of a test.

// ErrCode says that an acknowledgement code is not one of this box's.
var ErrCode = errors.New("this is no acknowledgement code of this box")

func (h *Hub) sign(text string) []byte {
	mac := hmac.New(sha256.New, []byte(h.key))
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

func (h *Hub) code(claim string) string {
	return fmt.Sprintf("%s-%.16x", claim, h.sign("acknowledge "+claim))
}

// codeClaim is empty unless the incident needs an answer.
func codeClaim(i *store.Incident) string {
	switch {
	case !i.NeedsAnswer():
		return ""
	case i.Chase.Round == 0:
		return fmt.Sprint(i.ID)
	}
	return fmt.Sprintf("%d.%d", i.ID, i.Chase.Round)
}

// AcknowledgeCode takes the incident, or answers the test, whose alert carried the code. Each receiver
// can use a code once, since ntfy delivers old presses again, and they must not answer a reminder.
func (h *Hub) AcknowledgeCode(code, by string) error {
	claim, _, _ := strings.Cut(code, "-")
	if !hmac.Equal([]byte(code), []byte(h.code(claim))) {
		return ErrCode
	}
	defer h.change()()
	if strings.HasPrefix(claim, testClaim) {
		h.answerTest(claim)
		return nil
	}
	number, _, _ := strings.Cut(claim, ".")
	id, _ := strconv.ParseInt(number, 10, 64) // it was signed
	e, err := h.event(id)
	i, use := h.incidents[e.Incident], claim+" "+by
	switch {
	case i == nil:
		return err
	case !slices.Contains(i.Chase.Spent, use):
		i.Chase.Spent = append(i.Chase.Spent, use)
		h.acknowledge(i, by)
		h.keep(i)
	case i.NeedsAnswer():
		return StateError("this has been used before; answer the newest alert")
	}
	return nil
}

// Awaits reports whether a code is the one that an alarm or a test still waits for.
func (h *Hub) Awaits(code string) bool {
	claim, _, _ := strings.Cut(code, "-")
	h.mu.Lock()
	defer h.mu.Unlock()
	if strings.HasPrefix(claim, testClaim) {
		_, _, awaited := h.testOf(claim)
		return awaited
	}
	return claim != "" && slices.ContainsFunc(h.openIncidents(""), func(i *store.Incident) bool { return codeClaim(i) == claim })
}

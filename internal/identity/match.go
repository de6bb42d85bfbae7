package identity

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"watchd/internal/config"
)

// match returns the ID of each configured camera that is a known one, and "" for each new one.
//
// The source counts for more than the name, since what was learned belongs to a view: two cameras
// that swap names keep their own. A camera that was running counts for more than one that was
// removed, whose address the router may have given away. Of equals, the first takes the first.
func match(known []camera, configured []config.Camera) []string {
	ids, taken := make([]string, len(configured)), map[string]bool{}
	for _, removed := range []bool{false, true} {
		for _, same := range []struct{ source, name bool }{{true, true}, {true, false}, {false, true}} {
			for i, c := range configured {
				source := digest(&c)
				for _, k := range known {
					if ids[i] == "" && !taken[k.ID] && k.Removed == removed && (!same.source || k.Source == source) && (!same.name || k.Name == c.Name) {
						ids[i], taken[k.ID] = k.ID, true
					}
				}
			}
		}
	}
	return ids
}

var (
	// beforeHost matches an address's scheme, username and password.
	beforeHost = regexp.MustCompile(`^\w+://(?:[^/?#]*@)?`)
	// login matches a username or password in a path or a query. Some cameras join the fields with underscores.
	login = regexp.MustCompile(`(?i)(?:user|usr|pas|pwd)[a-z]*=.*?(&|_[a-z]+=|$)`)
)

// digest stands for where a camera's pictures come from. It leaves out how watchd signs in there,
// which may change, and which must not be stored.
func digest(c *config.Camera) string {
	source := strings.TrimSpace(c.Source)
	if beforeHost.MatchString(source) {
		source = beforeHost.ReplaceAllString(source, "")
		for last := ""; source != last; { // a match may take the start of the next with it
			last, source = source, login.ReplaceAllString(source, "$1")
		}
	} else if path, err := filepath.Abs(source); err == nil {
		source = path
	}
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(source)))
}

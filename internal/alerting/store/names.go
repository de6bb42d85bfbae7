package store

import (
	"cmp"
	"maps"
	"strings"
)

// names holds cameras' names by their IDs. A camera that it lacks has its ID for a name.
type names map[string]string

// SetNames gives the cameras' names by their IDs. The store keeps IDs, and is asked and answers in names.
func (s *Store) SetNames(byID map[string]string) {
	known := names(maps.Clone(byID))
	s.names.Store(&known)
}

// Named returns an event under the name that its camera has now.
func (s *Store) Named(e Event) Event {
	e.CameraID = e.cameraID()
	e.Camera = s.names.Load().of(e.CameraID)
	return e
}

// cameraID allows for events of format 1, which have only the name that became the ID.
func (e *Event) cameraID() string { return cmp.Or(e.CameraID, e.Camera) }

func (n *names) of(id string) string { return cmp.Or((*n)[id], id) }

// ids returns the cameras that have some names. There may be several to a name, of which one is configured.
func (n *names) ids(wanted ...string) (ids []string) {
	for _, name := range wanted {
		if _, known := (*n)[name]; !known {
			ids = append(ids, name)
		}
		for id, its := range *n {
			if its == name {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// among returns the condition that a column has one of some values, and adds them to a query's arguments.
func among(column string, values []string, args []any) (string, []any) {
	for _, value := range values {
		args = append(args, value)
	}
	return " AND " + column + " IN (" + strings.TrimSuffix(strings.Repeat("?,", len(values)), ",") + ")", args
}

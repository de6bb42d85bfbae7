package config

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Room is a place that one or more cameras watch.
type Room struct {
	// Key is what a camera's room says.
	Key string `yaml:"-"`
	// ID is what the room's records are stored under. Only RoomOf sets it.
	ID       string `yaml:"-"`
	Name     string `yaml:"name" doc:"The room's name in alerts and reports."`
	Resident string `yaml:"resident" doc:"Who lives there."`
}

func (r *Room) setName(name string) { r.Key = name }

func (r *Room) check() (key string, err error) {
	r.Name, r.Resident = strings.TrimSpace(r.Name), strings.TrimSpace(r.Resident)
	for key, text := range map[string]string{"name": r.Name, "resident": r.Resident} {
		if utf8.RuneCountInString(text) > maxNameLength || strings.ContainsFunc(text, unicode.IsControl) {
			return key, fmt.Errorf("must be one line of at most %d characters", maxNameLength)
		}
	}
	return "", nil
}

// RoomOf returns a camera's room. One that names none is a room of its own, without a Key.
func (c *Config) RoomOf(camera *Camera) Room {
	if camera.Room == "" {
		return Room{ID: "camera " + camera.ID, Name: camera.Name}
	}
	room := Room{Key: camera.Room}
	for _, r := range c.Rooms {
		if strings.EqualFold(r.Key, camera.Room) {
			room = r
		}
	}
	room.ID, room.Name = "room "+strings.ToLower(room.Key), cmp.Or(room.Name, room.Key)
	return room
}

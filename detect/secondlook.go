package detect

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"watchd/internal/native/vit"
)

// headWeights is written by training/secondlook/heads.py.
//
//go:embed heads.weights
var headWeights []byte

var headLayers = sync.OnceValue(func() []layer { return readLayers(headWeights) })

// ErrNoSecondLook says that the published model is in none of the usual folders, or is turned off.
var ErrNoSecondLook = errors.New("the second look's model is not installed")

// SecondLook finds people in any pose, and the room's furniture, in a single picture. It is a published
// backbone under heads of watchd's own. A look costs as much as some hundred frames, so it is for
// running seldom. It is safe for concurrent use, and all who open the same folder share one.
type SecondLook struct {
	backbone *vit.Model
	spare    chan *lookSpace

	mu      sync.Mutex
	waiting [2][]question // the urgent, then the rest
	working bool
}

type lookSpace struct {
	backbone vit.Workspace
	heads    network
	patches  []float32
}

type question struct {
	shot   *Shot
	answer chan<- *Survey
}

var opened = struct {
	sync.Mutex
	looks map[string]*SecondLook
}{looks: map[string]*SecondLook{}}

// OpenSecondLook loads model.safetensors, of facebook/dinov2-small, from a folder. Without one it takes
// $WATCHD_SECOND_LOOK, or else looks where watchd's set-up and package put it. The folder "off" means none.
// It never downloads.
func OpenSecondLook(folder string) (*SecondLook, error) {
	const file = "model.safetensors"
	for _, usual := range usualFolders() {
		if _, err := os.Stat(filepath.Join(usual, file)); folder == "" && (err == nil || usual == os.Getenv("WATCHD_SECOND_LOOK")) {
			folder = usual
		}
	}
	if folder == "" || folder == "off" {
		return nil, ErrNoSecondLook
	}
	opened.Lock()
	defer opened.Unlock()
	if opened.looks[folder] == nil {
		backbone, err := vit.Load(filepath.Join(folder, file))
		if err != nil {
			return nil, fmt.Errorf("the second look: %w", err)
		}
		opened.looks[folder] = &SecondLook{backbone: backbone, spare: make(chan *lookSpace, runtime.GOMAXPROCS(0))}
	}
	return opened.looks[folder], nil
}

func usualFolders() []string {
	const name = "watchd/dinov2-small"
	program, _ := os.Executable()
	cache, _ := os.UserCacheDir()
	return []string{
		os.Getenv("WATCHD_SECOND_LOOK"), filepath.Join(program, "../../share", name),
		"/usr/local/share/" + name, "/usr/share/" + name, filepath.Join("/", cache, name),
	}
}

// Look surveys a shot on the caller's goroutine.
func (l *SecondLook) Look(shot *Shot) *Survey {
	var w *lookSpace
	select {
	case w = <-l.spare:
	default:
		w = &lookSpace{heads: network{layers: headLayers(), fine: 2, coarse: 3}}
	}
	w.patches = zeroed(w.patches, shot.columns*shot.rows*vit.PatchValues)
	contrast := shot.patches(w.patches)
	features, in := l.backbone.Features(&w.backbone, w.patches, shot.columns, shot.rows), &w.heads.input
	in.reshape(shot.columns, shot.rows, vit.Width)
	for y := range shot.rows {
		copy(in.values[in.offset(0, y):], features[y*shot.columns*vit.Width:][:shot.columns*vit.Width])
	}
	survey := readSurvey(w.heads.forward(), shot)
	survey.Contrast = contrast
	select {
	case l.spare <- w:
	default:
	}
	return survey
}

// Ask surveys a shot on another goroutine. Shots take turns, the urgent first, so that any number of
// cameras use one core between them. The channel gets one survey, and need not be read.
func (l *SecondLook) Ask(shot *Shot, urgent bool) <-chan *Survey {
	answer, queue := make(chan *Survey, 1), &l.waiting[1]
	if urgent {
		queue = &l.waiting[0]
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if *queue = append(*queue, question{shot, answer}); !l.working {
		l.working = true
		go func() {
			for q, more := l.next(); more; q, more = l.next() {
				q.answer <- l.Look(q.shot)
			}
		}()
	}
	return answer
}

func (l *SecondLook) next() (q question, more bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for i, queue := range l.waiting {
		if len(queue) > 0 {
			q, queue[0], l.waiting[i] = queue[0], question{}, queue[1:]
			return q, true
		}
	}
	l.working = false
	return q, false
}

package capture_test

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/capture"
	"watchd/internal/testing/testcam"
)

// wrap puts a header of 16 bytes before each unit of a clip, which it times at 10 frames a second, and sound after each frame.
func wrap(clip []capture.Packet, videoTag string) (file []byte) {
	block := func(tag string, n int, data []byte) {
		file = binary.LittleEndian.AppendUint32(append(file, tag...), uint32(len(data)))
		file = append(binary.LittleEndian.AppendUint64(file, uint64(70000+100*n)), data...)
	}
	for n, p := range clip {
		for _, unit := range bytes.Split(p.Data, []byte{0, 0, 1})[1:] {
			block(videoTag, n, append([]byte{0, 0, 0, 1}, bytes.TrimRight(unit, "\x00")...))
		}
		block("HXAF", n, []byte{0, 0, 1, 0x65, 0xd5, 0xd5})
	}
	return file
}

func TestHiChipRecordingsAreReadWithTheirOwnTimes(t *testing.T) {
	t.Parallel()
	hevc := testcam.Load(t, convert(t, film(t, clipFrames), "h.mp4", x265+":bframes=0"))
	const size, index = "\xa0\x00\x00\x00\x60\x00\x00\x00\x00\x00\x00\x00", "HXFI and its table of key frames"
	for start, clip := range map[string][]capture.Packet{"HXVS" + size: clip(t), "HXVT" + size: hevc, "": clip(t)} {
		whole := slices.Concat([]byte(start), wrap(clip, "HXVF"), []byte(index))
		path := save(t, "a.264", whole)
		frames, err := read(path)
		require.ErrorIs(t, err, io.EOF)
		require.Len(t, frames, clipFrames)
		for n, f := range frames {
			require.Equal(t, []any{n, time.Duration(n) * 100 * time.Millisecond, false}, []any{testcam.Number(&f), f.Time, f.Damaged})
		}
		wantPicture(t, capture.Source{URL: path})

		frames, err = read(save(t, "cut.264", whole[:len(whole)*3/4]))
		require.ErrorIs(t, err, capture.ErrCutOff)
		require.NotEmpty(t, frames)
	}
}

func TestAnUnknownMakersWrappingIsNamedAndARawStreamIsNotTakenForOne(t *testing.T) {
	t.Parallel()
	for tag, want := range map[string]string{"ZLAV": `maker's own format, marked "ZLAV"`, "\xa5\x5a\xfe\x07": "a header before each frame"} {
		_, err := read(save(t, "a.264", wrap(clip(t), tag)))
		wantError(t, err, want)
	}
	var raw []byte
	for _, p := range clip(t) {
		raw = append(raw, p.Data...)
	}
	frames, err := read(save(t, "late.264", raw[len(raw)/5:]))
	require.ErrorIs(t, err, io.EOF)
	require.Len(t, frames, 2*testcam.KeyInterval)
}

// Package av is watchd's one layer over libav: it reads containers, decodes, scales,
// encodes H.264 and JPEG, converts sound, and writes MP4. Everything runs on the caller's thread.
//
// No value here is safe for concurrent use, and each must be closed by its owner.
// libav is given no network address and its log is off, so it can leak no password.
package av

/*
#cgo pkg-config: libavformat libavcodec libavutil libswscale
#include <stdlib.h>
#include <libavformat/avformat.h>
*/
import "C"

import (
	"errors"
	"syscall"
	"time"
	"unsafe"
)

const (
	errEOF   = C.AVERROR_EOF
	errAgain = -C.EAGAIN
	noTime   = -1 << 63 // AV_NOPTS_VALUE
)

// nanosecond is the time base of a time.Duration.
var nanosecond = C.AVRational{num: 1, den: 1e9}

func init() {
	C.av_log_set_callback(nil)
}

// failure returns the error for one of libav's negative results.
func failure(code C.int) error {
	const lastErrno = 4095
	if -code <= lastErrno {
		return syscall.Errno(-code)
	}
	var text [C.AV_ERROR_MAX_STRING_SIZE]C.char
	C.av_strerror(code, &text[0], C.size_t(len(text)))
	return errors.New(C.GoString(&text[0]))
}

// dictionary returns options in libav's form. The caller frees it.
func dictionary(options map[string]string) *C.AVDictionary {
	var dict *C.AVDictionary
	for key, value := range options {
		k, v := C.CString(key), C.CString(value)
		C.av_dict_set(&dict, k, v, 0)
		C.free(unsafe.Pointer(k))
		C.free(unsafe.Pointer(v))
	}
	return dict
}

func duration(ticks C.int64_t, base C.AVRational) time.Duration {
	return time.Duration(C.av_rescale_q(ticks, base, nanosecond))
}

func ticks(d time.Duration, base C.AVRational) C.int64_t {
	return C.av_rescale_q(C.int64_t(d), nanosecond, base)
}

// ratio returns a fraction's value, or 0 if it is not positive, which is how libav says that it is unknown.
func ratio(r C.AVRational) float64 {
	if r.num <= 0 || r.den <= 0 {
		return 0
	}
	return float64(r.num) / float64(r.den)
}

// view returns C memory as a slice.
func view(data *C.uint8_t, size int) []byte {
	return unsafe.Slice((*byte)(data), size)
}

// first returns a slice's address, for the length of one call into C.
func first(data []byte) *C.uint8_t {
	return (*C.uint8_t)(unsafe.SliceData(data))
}

// A stand-in V4L2 driver, loaded with LD_PRELOAD. /dev/video-yuyv is a 160x96 webcam without MJPEG,
// and /dev/video-mjpeg sends the file named by $WEBCAM_JPEG. Each is unplugged after ten frames.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/videodev2.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { WIDTH = 160, HEIGHT = 96, BUFFERS = 4, SLOT = 1 << 16, FRAMES = 10 };

static int device = -1, mjpeg, polls, frames;

int open64(const char *path, int flags, ...) {
	if (!strcmp(path, "/dev/video-busy") || !strcmp(path, "/dev/video-locked")) {
		errno = strstr(path, "busy") ? EBUSY : EACCES;
		return -1;
	}
	if (!strcmp(path, "/dev/video-yuyv") || !strcmp(path, "/dev/video-mjpeg")) {
		mjpeg = strstr(path, "mjpeg") != NULL;
		polls = frames = 0;
		device = memfd_create("webcam", 0);
		return ftruncate(device, BUFFERS * SLOT) ? -1 : device;
	}
	va_list rest;
	va_start(rest, flags);
	int mode = va_arg(rest, int);
	va_end(rest);
	return openat(AT_FDCWD, path, flags, mode);
}

static int fail(int code) {
	errno = code;
	return -1;
}

static int dequeue(struct v4l2_buffer *buffer) {
	static unsigned char picture[SLOT];
	if (frames == FRAMES) return fail(ENODEV);
	if (polls++ % 2 == 0) return fail(EAGAIN);
	buffer->index = frames % BUFFERS;
	buffer->timestamp = (struct timeval){100, 40000 * frames++};
	if (mjpeg) {
		int file = open(getenv("WEBCAM_JPEG"), O_RDONLY);
		buffer->bytesused = read(file, picture, SLOT);
		close(file);
	} else {
		buffer->bytesused = WIDTH * HEIGHT * 2;
		for (unsigned i = 0; i < buffer->bytesused; i++) picture[i] = i % 2 ? 128 : i / 2 % WIDTH < 16 ? 224 : 32;
	}
	return pwrite(device, picture, buffer->bytesused, buffer->index * SLOT) < 0 ? -1 : 0;
}

int ioctl(int fd, unsigned long request, void *argument) {
	if (fd != device) return ((int (*)(int, unsigned long, void *))dlsym(RTLD_NEXT, "ioctl"))(fd, request, argument);
	struct v4l2_buffer *buffer = argument;
	struct v4l2_pix_format *format = &((struct v4l2_format *)argument)->fmt.pix;
	switch ((unsigned)request) {
	case VIDIOC_QUERYCAP:
		((struct v4l2_capability *)argument)->capabilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
		return 0;
	case VIDIOC_S_FMT:
	case VIDIOC_G_FMT:
		format->width = WIDTH;
		format->height = HEIGHT;
		format->pixelformat = mjpeg ? V4L2_PIX_FMT_MJPEG : V4L2_PIX_FMT_YUYV;
		return 0;
	case VIDIOC_G_INPUT:
		*(int *)argument = 0;
		return 0;
	case VIDIOC_G_PARM:
		((struct v4l2_streamparm *)argument)->parm.capture.timeperframe = (struct v4l2_fract){1, 25};
		return 0;
	case VIDIOC_REQBUFS:
		((struct v4l2_requestbuffers *)argument)->count = BUFFERS;
		return 0;
	case VIDIOC_QUERYBUF:
		buffer->length = SLOT;
		buffer->m.offset = buffer->index * SLOT;
		return 0;
	case VIDIOC_DQBUF:
		return dequeue(buffer);
	case VIDIOC_ENUMINPUT:
	case VIDIOC_QBUF:
	case VIDIOC_STREAMON:
	case VIDIOC_STREAMOFF:
		return 0;
	}
	return fail(ENOTTY);
}

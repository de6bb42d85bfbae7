// What differs between FFmpeg 5.1 and FFmpeg 6.1 or later, behind one set of names.
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

#if LIBAVFORMAT_VERSION_INT >= AV_VERSION_INT(60, 16, 100) // FFmpeg 6.1

// keep_numbers makes a decoder that is about to be opened copy each packet's number to its frame.
static inline void keep_numbers(AVCodecContext *context) { context->flags |= AV_CODEC_FLAG_COPY_OPAQUE; }
static inline void number_packet(AVCodecContext *context, AVPacket *packet, int number) { packet->opaque = (void *)(intptr_t)number; }
static inline int packet_number(const AVFrame *frame) { return (intptr_t)frame->opaque; }

static inline int is_key(const AVFrame *frame) { return frame->flags & AV_FRAME_FLAG_KEY; }
static inline int is_interlaced(const AVFrame *frame) { return frame->flags & AV_FRAME_FLAG_INTERLACED; }

// display_matrix returns the nine numbers that say how a track is turned, or NULL.
static inline const int32_t *display_matrix(const AVStream *stream) {
	const AVCodecParameters *p = stream->codecpar;
	const AVPacketSideData *side = av_packet_side_data_get(p->coded_side_data, p->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
	return side ? (const int32_t *)side->data : NULL;
}

#else

static inline void keep_numbers(AVCodecContext *context) {}
static inline void number_packet(AVCodecContext *context, AVPacket *packet, int number) { context->reordered_opaque = number; }
static inline int packet_number(const AVFrame *frame) { return frame->reordered_opaque; }

static inline int is_key(const AVFrame *frame) { return frame->key_frame; }
static inline int is_interlaced(const AVFrame *frame) { return frame->interlaced_frame; }

static inline const int32_t *display_matrix(const AVStream *stream) {
	return (const int32_t *)av_stream_get_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX, NULL);
}

#endif

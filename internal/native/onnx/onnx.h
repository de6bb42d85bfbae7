#ifdef __cplusplus
extern "C" {
#endif

enum { onnx_error_size = 512 };

// A loaded network with one image input, 1 x 3 x height x width, and one output, 1 x rows x columns.
typedef struct {
	void *state;
	int width, height, rows, columns;
	float *input, *output;
	char error[onnx_error_size];
} onnx_net;

// These return 0 and fill error when they fail.
int onnx_open(onnx_net *net, const char *file, long size);
int onnx_forward(onnx_net *net);
void onnx_close(onnx_net *net);

#ifdef __cplusplus
}
#endif

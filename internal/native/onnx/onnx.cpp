#include "onnx.h"

#include <opencv2/core/utils/logger.hpp>
#include <opencv2/dnn.hpp>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <memory>
#include <mutex>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

struct State {
	cv::dnn::Net net;
	cv::Mat input, output;
};

// guarded turns an exception into a failure, where gocv would let it end the process.
template <typename Work> int guarded(onnx_net *net, Work work) {
	try {
		work();
		return 1;
	} catch (const cv::Exception &e) {
		snprintf(net->error, sizeof net->error, "%s", e.err.c_str());
	} catch (const std::exception &e) {
		snprintf(net->error, sizeof net->error, "%s", e.what());
	}
	return 0;
}

void forward(onnx_net *net, State *state) {
	state->net.setInput(state->input);
	state->output = state->net.forward();
	if (state->output.dims != 3 || state->output.size[0] != 1 || state->output.type() != CV_32F)
		throw std::runtime_error("its output is not one table of numbers");
	net->rows = state->output.size[1];
	net->columns = state->output.size[2];
	net->output = state->output.ptr<float>();
}

void load(onnx_net *net, const char *file, long size) {
	auto state = std::make_unique<State>();
	state->net = cv::dnn::readNetFromONNX(file, size);
	state->input = cv::Mat({1, 3, net->height, net->width}, CV_32F, cv::Scalar(0));
	net->input = state->input.ptr<float>();
	forward(net, state.get());
	net->state = state.release();
}

// survives loads the file in a child process, because OpenCV's importer also crashes on some files.
bool survives(onnx_net *net, const char *file, long size) {
	const int patience = 60; // seconds
	pid_t child = fork();
	if (child == 0) {
		for (int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGALRM})
			signal(fault, SIG_DFL); // Go's handlers cannot run here
		rlimit no_core = {0, 0};
		setrlimit(RLIMIT_CORE, &no_core);
		close_range(0, ~0U, 0);
		alarm(patience);
		guarded(net, [&] { load(net, file, size); });
		_exit(0);
	}
	int status = -1;
	while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
	}
	return status == 0;
}

} // namespace

int onnx_open(onnx_net *net, const char *file, long size) {
	static std::mutex opening; // a child must not inherit another load's locks
	std::lock_guard<std::mutex> lock(opening);
	cv::setNumThreads(0); // cameras are the unit of parallel work, and a pool would spin
	cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
	return guarded(net, [&] {
		if (!survives(net, file, size))
			throw std::runtime_error("a trial load crashed or took over a minute");
		load(net, file, size);
	});
}

int onnx_forward(onnx_net *net) {
	return guarded(net, [&] { forward(net, static_cast<State *>(net->state)); });
}

void onnx_close(onnx_net *net) {
	delete static_cast<State *>(net->state);
	net->state = nullptr;
}

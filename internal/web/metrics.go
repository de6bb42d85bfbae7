package web

import (
	"strconv"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"watchd/internal/alerting/alerts"
	"watchd/internal/live/camera"
	"watchd/internal/native/av"
	"watchd/internal/native/onnx"
	"watchd/watch"
)

// maxScrapes is how many requests are served at once.
const maxScrapes = 4

// metricsRoutes shows the daemon's counters to Prometheus. They are read at each request, and nothing
// is kept, so a camera or receiver that is removed leaves no series behind.
func (s *Server) metricsRoutes(mux *router) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		collector(func(out scrape) {
			out.native()
			for _, c := range s.Cameras() {
				out.camera(c)
			}
			out.alerts(s.Alerts.Status())
		}))
	mux.View("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes}).ServeHTTP)
}

type collector func(scrape)

func (collector) Describe(chan<- *prometheus.Desc)      {} // its series come and go
func (c collector) Collect(to chan<- prometheus.Metric) { c(scrape{to: to}) }

// scrape gives each value the same labels.
type scrape struct {
	to            chan<- prometheus.Metric
	names, values []string
}

func (s scrape) with(name, value string) scrape {
	n := len(s.names)
	return scrape{s.to, append(s.names[:n:n], name), append(s.values[:n:n], value)}
}

func (s scrape) put(kind prometheus.ValueType, name, help string, value float64) {
	desc := prometheus.NewDesc("watchd_"+name, help, s.names, nil)
	metric, err := prometheus.NewConstMetric(desc, kind, value, s.values...)
	if err != nil {
		metric = prometheus.NewInvalidMetric(desc, err)
	}
	s.to <- metric
}

func (s scrape) gauge(name, help string, value float64) {
	s.put(prometheus.GaugeValue, name, help, value)
}

func (s scrape) counter(name, help string, value float64) {
	s.put(prometheus.CounterValue, name+"_total", help, value)
}

func (s scrape) flag(name, help string, on bool) {
	var value float64
	if on {
		value = 1
	}
	s.gauge(name, help, value)
}

func (s scrape) native() {
	for kind, count := range map[string]*atomic.Int64{
		"decoder": &av.Decoders, "encoder": &av.Encoders, "buffer": &av.Buffers,
		"container": &av.Containers, "network": &onnx.Networks,
	} {
		s.with("kind", kind).gauge("native_objects", "What is open in C memory.", float64(count.Load()))
	}
}

func (s scrape) camera(c *camera.Camera) {
	status, stages := c.Status(), c.Stages()
	s = s.with("camera", status.Name)
	s.flag("camera_online", "Whether the camera's video is arriving.", status.Online)
	s.flag("camera_sees", "Whether a fall would be noticed now.", status.Sight.Sees)
	if status.Sight.Cause != "" {
		trouble := s.with("cause", string(status.Sight.Cause)).with("expected", strconv.FormatBool(status.Sight.Expected))
		trouble.flag("camera_trouble", "The gravest thing that is wrong with the camera's sight.", true)
	}
	s.counter("camera_unseen_seconds", "Time in which a fall could have been missed.", status.UnseenSeconds)
	s.flag("camera_idle", "Whether the picture is still, so that fewer frames are analysed.", status.Idle)
	s.flag("camera_overloaded", "Whether frames are being dropped for lack of time.", status.Overloaded)
	s.gauge("camera_people", "People in view.", float64(len(status.Tracks)))
	s.gauge("camera_viewers", "Viewers of the live video.", float64(status.Viewers))
	s.counter("camera_frames_analyzed", "Frames analysed.", float64(status.FramesAnalyzed))
	s.counter("camera_frames_dropped", "Frames that were due, but were not analysed for lack of time.", float64(status.FramesDropped))
	s.counter("camera_cpu_seconds", "CPU time of decoding and analysis.", status.CPUSeconds)
	for name, stage := range map[string]*watch.Stage{
		"receive": &stages.Receive, "decode": &stages.Decode, "detect": &stages.Detect,
		"describe": &stages.Describe, "recognize": &stages.Recognize, "rules": &stages.Rules, "second_look": &stages.Look,
	} {
		runs, took := stage.Read()
		s := s.with("stage", name)
		s.counter("stage_runs", "Packets, frames or people that a stage has handled.", float64(runs))
		s.counter("stage_seconds", "Time in a stage, by the clock.", took.Seconds())
	}
}

func (s scrape) alerts(status alerts.Status) {
	s.flag("alerts_reach_nobody", "Whether a fall on some camera would be told to no receiver that works.", status.ReachesNobody)
	s.gauge("faults", "Faults in delivery, storage and the configuration.", float64(len(status.Faults)))
	s.flag("configuration_refused", "Whether the last edit of the configuration was a bad one.", status.Configuration.Error != "")
	s.gauge("storage_bytes", "Size of the clips and snapshots.", float64(status.Storage.Bytes))
	s.gauge("storage_free_bytes", "Room on the state folder's disk.", float64(status.Storage.Free))
	s.flag("storage_low", "Whether the disk has run short of late.", status.Storage.Low)
	for _, c := range status.Cameras {
		s := s.with("camera", c.Name)
		s.flag("camera_fall", "Whether a fall is open.", c.Fall)
		s.flag("camera_fault", "Whether a camera fault is open.", c.Fault)
		s.flag("camera_paused", "Whether alerts are paused.", c.PauseMinutes > 0)
	}
	for _, r := range status.Receivers {
		tries, took := r.Delivery.Tries.Read()
		s := s.with("receiver", r.Name)
		s.flag("delivery_failing", "Whether the receiver cannot be reached.", r.Error != "")
		s.gauge("delivery_waiting", "Alerts that wait for the receiver.", float64(r.Waiting))
		s.counter("delivery_tries", "Tries at sending an alert.", float64(tries))
		s.counter("delivery_failures", "Tries that failed.", float64(r.Delivery.Failures.Load()))
		s.counter("delivery_seconds", "Time that the tries took.", took.Seconds())
	}
}

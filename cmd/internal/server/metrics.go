package server

import (
	"fmt"
	"maps"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/qa-orch/qa-orch/core/team"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// The upper bounds of the histogram, in seconds.
var latencyBounds = [...]float64{0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10}

// metrics counts requests, in Prometheus' text format. Its own client library would add half a millisecond to the start of every command.
type metrics struct {
	mu       sync.Mutex
	byLabels map[string]latencies
}

type latencies struct {
	within  [len(latencyBounds)]int
	count   int
	seconds float64
}

func (m *metrics) record(route string, status int, took time.Duration) {
	labels := fmt.Sprintf(`route=%q,status="%d"`, route, status)
	m.mu.Lock()
	defer m.mu.Unlock()
	l := m.byLabels[labels]
	for i, bound := range latencyBounds {
		if took.Seconds() <= bound {
			l.within[i]++
		}
	}
	l.count, l.seconds = l.count+1, l.seconds+took.Seconds()
	m.byLabels[labels] = l
}

func (m *metrics) String() string {
	const name = "qa_orch_request_duration_seconds"
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	var text strings.Builder
	fmt.Fprintf(&text, "# TYPE go_goroutines gauge\ngo_goroutines %d\n", runtime.NumGoroutine())
	fmt.Fprintf(&text, "# TYPE go_memstats_heap_alloc_bytes gauge\ngo_memstats_heap_alloc_bytes %d\n", memory.HeapAlloc)
	fmt.Fprintf(&text, "# HELP %s How long requests took.\n# TYPE %[1]s histogram\n", name)
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, labels := range slices.Sorted(maps.Keys(m.byLabels)) {
		l := m.byLabels[labels]
		for i, bound := range latencyBounds {
			fmt.Fprintf(&text, "%s_bucket{%s,le=\"%g\"} %d\n", name, labels, bound, l.within[i])
		}
		fmt.Fprintf(&text, "%s_bucket{%s,le=\"+Inf\"} %d\n%[1]s_sum{%[2]s} %[4]g\n%[1]s_count{%[2]s} %[3]d\n", name, labels, l.count, l.seconds)
	}
	return text.String()
}

// writeMetrics needs a role in every project, as the counts span them.
func (s *Server) writeMetrics(w http.ResponseWriter, r *http.Request) error {
	if team.CallerOf(r.Context()).Grants[team.EveryProject] == "" {
		return fault.Errorf("%w: the metrics need a token for every project", team.ErrForbidden)
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	fmt.Fprint(w, s.metrics)
	return nil
}

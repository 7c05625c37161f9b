// Package testhistory records test runs, and says which failures are new, which tests are flaky and how to run them again.
//
// A Service answers from the store alone. A Client fills each request with what only git, the environment or the file
// system knows, and hands it to a Backend: the Service, or a server that has one. See docs/reference/test-history.md for the terms.
package testhistory

import (
	"context"
	"math"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

const (
	// DefaultCycle takes the runs that name no cycle.
	DefaultCycle = "default"
	// DefaultWindow is how many of a cycle's latest runs decide what is flaky.
	DefaultWindow = 20

	maxWindow = 1000
	maxItems  = 50
	maxText   = 300
)

// Backend is every operation on recorded history. Requests and replies lose nothing as JSON, and each is one transaction.
type Backend interface {
	Import(context.Context, Upload) (Imported, error)
	Mark(context.Context, MarkRequest) (Marked, error)
	Prune(context.Context, PruneRequest) (Pruned, error)

	Failing(context.Context, FailingRequest) (*Failures, error)
	Show(context.Context, ShowRequest) (*Failures, error)
	Flaky(context.Context, FlakyRequest) (Flaky, error)
	TestHistory(context.Context, TestRequest) (TestHistory, error)
	Compare(context.Context, CompareRequest) (Comparison, error)
	Health(context.Context, WindowScope) (Health, error)
	Runs(context.Context, RunsRequest) (Runs, error)
	Cycles(context.Context, CyclesRequest) (Cycles, error)
	Export(context.Context, CycleScope) (*Archive, error)
	ForReview(context.Context, ReviewRequest) (*ReviewReply, error)
}

// Service is the Backend that keeps runs in a store. It is safe for concurrent use.
type Service struct {
	store store.Store
	now   func() time.Time
}

// NewService returns a service that keeps its runs in s.
func NewService(s store.Store) *Service { return &Service{store: s, now: time.Now} }

// At returns the service with its clock stopped at a time.
func (s *Service) At(now time.Time) *Service {
	return &Service{store: s.store, now: func() time.Time { return now }}
}

// Scope picks the project. A Service needs Project, and ignores Repository.
type Scope struct {
	Repository string `json:"repository,omitempty" doc:"A folder in it. Default: the server's."`
	// Project, if set, names the project in place of the repository's origin.
	Project string `json:"project,omitempty"`
	// Checkout is filled in by a Client. Without one, answers are about the latest runs, and the quarantine is the one last uploaded.
	Checkout *Checkout `json:"checkout,omitempty" schema:"-"`
	// PageBytes, if set, bounds the JSON of a reply that holds a list.
	PageBytes int `json:"page_bytes,omitempty" schema:"-"`
}

// Scoped is a pointer to any request.
type Scoped[Request any] interface {
	*Request
	Where() *Scope
}

// Where gives the scope of any request.
func (s *Scope) Where() *Scope { return s }

// Offline is part of each reply that this machine can give in place of a server.
type Offline struct {
	// LocalData says why the reply is from local data. It is empty where it is not, or where there is no server.
	LocalData string `json:"local_data,omitempty"`
}

// Disclose marks the reply as local.
func (o *Offline) Disclose(why string) { o.LocalData = why }

// cut shortens text to maxText characters.
func cut(text string) string {
	if len(text) <= maxText || utf8.RuneCountInString(text) <= maxText {
		return text
	}
	return string([]rune(text[:min(len(text), maxText*utf8.UTFMax)])[:maxText-1]) + "…"
}

// unknown is the error for a name that is none of the known ones.
func unknown(kind, name string, known []string) error {
	nearest := plaintext.Join(", ", fault.Nearest(name, known, 5), func(other string) string { return strconv.Quote(cut(other)) })
	return fault.Errorf("unknown %s %q; the nearest are %s", kind, cut(name), nearest)
}

// share is part/whole to three decimals, and 0 of nothing.
func share(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return math.Round(part/whole*1000) / 1000
}

func seconds[Millis uint32 | int64](millis Millis) float64 { return float64(millis) / 1000 }

// CycleScope picks a cycle of a project.
type CycleScope struct {
	Scope
	Cycle string `json:"cycle,omitempty" doc:"Needed only where there are several."`
}

// Package testhistory records test runs, and says which failures are new, which tests are flaky and how to
// run them again. The CLI and the MCP tools both call its Service. See docs/test-history.md for the terms.
package testhistory

import (
	"math"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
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

// Service answers for the test runs in one store. It is safe for concurrent use.
type Service struct {
	store   store.Store
	dataDir string
	getenv  func(string) string
	now     func() time.Time
}

// New returns a service that keeps its runs in s.
func New(s store.Store, settings config.Settings) *Service {
	return &Service{store: s, dataDir: settings.DataDir, getenv: os.Getenv, now: time.Now}
}

// Scope picks the project.
type Scope struct {
	Repository string `json:"repository,omitempty" doc:"A folder in it. Default: the server's."`
	// Project, if set, names the project in place of the repository's origin.
	Project string `json:"project,omitempty"`
}

// Scoped is a pointer to any request.
type Scoped[Request any] interface {
	*Request
	Where() *Scope
}

// Where gives the scope of any request.
func (s *Scope) Where() *Scope { return s }

// Paging picks a page of a list.
type Paging struct {
	Cursor string `json:"cursor,omitempty"`
	// All lifts the limits on a page's length and size.
	All bool `json:"-"`
}

// Listing says how long a list is, and how to get the rest of it.
type Listing struct {
	Total      int    `json:"total"`
	NextCursor string `json:"next_cursor,omitempty"`
}

// span returns the part of a list of total items that the cursor starts, at most limit long.
func (p Paging) span(total, limit int) (from, to int, err error) {
	if p.Cursor != "" {
		if from, err = strconv.Atoi(p.Cursor); err != nil || from < 0 || from >= total {
			return 0, 0, page.BadCursor(p.Cursor)
		}
	}
	if p.All {
		return from, total, nil
	}
	return from, min(total, from+min(limit, maxItems)), nil
}

func nextCursor(to, total int) string {
	if to == total {
		return ""
	}
	return strconv.Itoa(to)
}

// paginate shows the page of items that fits in limit items and budget bytes.
func paginate[T, Shown any](p Paging, items []T, limit, budget int, show func(T) Shown) ([]Shown, Listing, error) {
	from, to, err := p.span(len(items), limit)
	shown := make([]Shown, 0, to-from)
	for _, item := range items[from:to] {
		shown = append(shown, show(item))
	}
	if !p.All && len(shown) > 0 {
		shown = shown[:max(1, len(page.First(shown, budget)))]
	}
	return shown, Listing{len(items), nextCursor(from+len(shown), len(items))}, err
}

// cut shortens text to maxText characters.
func cut(text string) string {
	if len(text) <= maxText || utf8.RuneCountInString(text) <= maxText {
		return text
	}
	return string([]rune(text[:min(len(text), maxText*utf8.UTFMax)])[:maxText-1]) + "…"
}

// unknown is the error for a name that is none of the known ones.
func unknown(kind, name string, known []string) error {
	nearest := fault.Nearest(name, known, 5)
	for i, other := range nearest {
		nearest[i] = strconv.Quote(cut(other))
	}
	return fault.Errorf("unknown %s %q; the nearest are %s", kind, cut(name), strings.Join(nearest, ", "))
}

// share is part/whole to three decimals, and 0 of nothing.
func share(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return math.Round(part/whole*1000) / 1000
}

func seconds[Millis uint32 | int64](millis Millis) float64 { return float64(millis) / 1000 }

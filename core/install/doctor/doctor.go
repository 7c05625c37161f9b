// Package doctor tries each part of an installation, and says what to do about those that fail.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

// checkLimit leaves room for the store's own wait, and for a first compile on a slow machine.
const checkLimit = time.Minute

// Check tries one part. It returns what it saw, or an error that names the cause and the fix.
type Check struct {
	Name string
	Run  func(context.Context) (string, error)
}

// Status is how a check ended.
type Status string

// The statuses.
const (
	OK Status = "ok"
	// Warning is something to put right that stops no review.
	Warning Status = "warning"
	Failed  Status = "failed"
)

// Result is one check's answer.
type Result struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
}

// Report holds every result, in the order of the checks.
type Report struct {
	OK     bool     `json:"ok"`
	Checks []Result `json:"checks"`
}

type warning struct{ error }

func warnf(format string, args ...any) error { return warning{fmt.Errorf(format, args...)} }

// Run makes all the checks at once. One that fails stops no other.
func Run(ctx context.Context, checks []Check) Report {
	ctx, cancel := context.WithTimeout(ctx, checkLimit)
	defer cancel()
	results := make([]Result, len(checks))
	var group sync.WaitGroup
	for i, check := range checks {
		group.Go(func() {
			detail, err := check.Run(ctx)
			results[i] = Result{check.Name, OK, detail}
			if _, isWarning := errors.AsType[warning](err); isWarning {
				results[i] = Result{check.Name, Warning, err.Error()}
			} else if err != nil {
				results[i] = Result{check.Name, Failed, err.Error()}
			}
		})
	}
	group.Wait()
	return Report{!slices.ContainsFunc(results, func(r Result) bool { return r.Status == Failed }), results}
}

package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/wasm"
)

// HeadText returns the whole new text of a changed file that has hunks. It is called concurrently.
type HeadText func(path string) (string, error)

// Check runs every profile on the files that match it. Signals come in order of path and line, each with
// its level and side. With any error they are incomplete: there is one *ModuleError for each module
// that failed, or else the error of ctx or headText.
func (s *Set) Check(ctx context.Context, files []report.File, rules []report.Rule, headText HeadText) ([]report.Signal, []error) {
	matched, err := compileRules(rules)
	if err != nil {
		return nil, []error{err}
	}
	var checks []*check
	for _, profile := range s.profiles {
		i := slices.IndexFunc(checks, func(c *check) bool { return c.module == profile.module })
		if i < 0 {
			i, checks = len(checks), append(checks, &check{module: profile.module, rules: matched, headText: headText})
		}
		checks[i].profiles = append(checks[i].profiles, profile)
	}
	signals, errs := make([][]report.Signal, len(checks)), make([]error, len(checks))
	var running sync.WaitGroup
	for i, c := range checks {
		running.Go(func() { signals[i], errs[i] = c.run(ctx, files) })
	}
	running.Wait()
	all := slices.Concat(signals...)
	slices.SortFunc(all, compareSignals)
	return slices.Compact(all), slices.DeleteFunc(errs, func(err error) bool { return err == nil })
}

// check is one module's share of a Check.
type check struct {
	module   *module
	profiles []Profile
	rules    []rule
	headText HeadText
}

func (c *check) run(ctx context.Context, files []report.File) ([]report.Signal, error) {
	signals, err := c.pass(ctx, files, false)
	if err != nil || !c.module.builtIn {
		return signals, err
	}
	// A hunk from the middle of a long comment or string looks like code. So the few files with
	// signals are checked again with their whole text, which is far cheaper than sending every file's.
	flagged, again := map[string]bool{}, map[string]bool{}
	for _, signal := range signals {
		flagged[signal.Path] = true
	}
	var doubtful []report.File
	for _, file := range files {
		if flagged[file.Path] && file.Status != report.Added && hasSource(file) {
			doubtful, again[file.Path] = append(doubtful, file), true
		}
	}
	confirmed, err := c.pass(ctx, doubtful, true)
	if err != nil {
		return signals, err
	}
	return append(slices.DeleteFunc(signals, func(s report.Signal) bool { return again[s.Path] }), confirmed...), nil
}

// pass sends the files in batches, several at once, and stops at the first that fails.
func (c *check) pass(ctx context.Context, files []report.File, withSource bool) ([]report.Signal, error) {
	var mu sync.Mutex
	var signals []report.Signal
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(wasm.Parallel() + 1) // One more is encoded while the others run.
	for request, err := range c.batches(files, withSource) {
		if ctx.Err() != nil {
			err = ctx.Err()
		}
		if err != nil {
			err = cmp.Or(group.Wait(), err)
			return signals, err
		}
		group.Go(func() error {
			found, err := c.send(ctx, request)
			if err != nil {
				return c.module.blame(ctx, sdk.OpCheck, err)
			}
			mu.Lock()
			defer mu.Unlock()
			signals = append(signals, found...)
			return nil
		})
	}
	err := group.Wait()
	return signals, err
}

// send makes one call, and holds each signal against the files that were sent.
func (c *check) send(ctx context.Context, request sdk.Request) ([]report.Signal, error) {
	reply, err := c.module.call(ctx, request)
	if errors.Is(err, wasm.ErrFlood) && c.module.builtIn && len(request.Files) > 1 {
		return c.sendHalves(ctx, request)
	}
	if err != nil || len(reply.Signals) == 0 {
		return nil, err
	}
	lastLines := make(map[string]map[report.Side]int, len(request.Files))
	for _, file := range request.Files {
		lastLines[file.Path] = lastLinesOf(file)
	}
	for i := range reply.Signals {
		s := &reply.Signals[i]
		s.Level, s.Side, s.Message = cmp.Or(s.Level, report.Warning), cmp.Or(s.Side, report.Head), shorten(s.Message)
		switch last, sent := lastLines[s.Path]; {
		case !sent:
			return nil, fmt.Errorf("gave a signal in %q, which is not one of the files that it was sent", s.Path)
		case s.Line < 0 || s.Line > last[s.Side]:
			return nil, fmt.Errorf("gave a signal on line %d of %q, of which it was sent nothing past line %d", s.Line, s.Path, last[s.Side])
		case len(s.RuleID) > longestRuleID:
			return nil, fmt.Errorf("gave a rule_id of more than %d bytes", longestRuleID)
		}
	}
	return reply.Signals, nil
}

// sendHalves is for files that have more signals than one reply holds.
func (c *check) sendHalves(ctx context.Context, request sdk.Request) (signals []report.Signal, err error) {
	for request.Files = range slices.Chunk(request.Files, (len(request.Files)+1)/2) {
		found, err := c.send(ctx, request)
		if err != nil {
			return nil, err
		}
		signals = append(signals, found...)
	}
	return signals, nil
}

const longestRuleID = 200

// lastLinesOf is the last line that a module is shown on each side. Line 1 may always stand for the file.
func lastLinesOf(file report.File) map[report.Side]int {
	head, base := strings.Count(file.HeadText, "\n")+1, 1
	if len(file.Hunks) > 0 {
		hunk := file.Hunks[len(file.Hunks)-1]
		lines := strings.Count(hunk.Text, "\n") + 1
		head, base = max(head, hunk.NewStart+lines-1), max(base, hunk.OldStart+lines-1)
	}
	return map[report.Side]int{report.Head: head, report.Base: base}
}

func compareSignals(a, b report.Signal) int {
	return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Side, b.Side),
		cmp.Compare(a.RuleID, b.RuleID), cmp.Compare(a.Message, b.Message), cmp.Compare(a.Level, b.Level))
}

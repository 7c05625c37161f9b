package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/wasm"
)

// The limits of a module's look-ups.
const (
	mostRounds = 4
	// mostLookups counts, over a whole change, the refs that are not whole files.
	mostLookups    = 5000
	largestRequest = 48 << 20
)

var errTooLarge = fmt.Errorf("needs more than %d MiB of files and look-ups in one call", largestRequest>>20)

// Input is a change, as the modules get to see it.
type Input struct {
	Files []report.File
	// Excluded are the other changed files, with no text. Only a profile that wants the whole change gets them.
	Excluded []report.File
	Rules    []report.Rule
	// Settings are by profile id. Set.CheckSettings holds them to the profiles' schemas.
	Settings map[string]json.RawMessage
	Source   Source
}

// Check runs every profile on the files that match it. Signals come in order of path and line, each with
// its level and side. With any error they are incomplete: there is one *ModuleError for each module
// that failed, or else the error of ctx or the Source.
func (s *Set) Check(ctx context.Context, in Input) ([]report.Signal, []error) {
	rules, err := compileRules(in.Rules)
	if err != nil {
		return nil, []error{err}
	}
	var checks []*check
	for _, profile := range s.profiles {
		i := slices.IndexFunc(checks, func(c *check) bool { return c.module == profile.module })
		if i < 0 {
			i, checks = len(checks), append(checks, &check{Input: in, module: profile.module, rules: rules, answers: map[string]func() (sdk.Answer, error){}})
		}
		checks[i].profiles = append(checks[i].profiles, profile)
	}
	errs := make([]error, len(checks))
	var running sync.WaitGroup
	for i, c := range checks {
		running.Go(func() { errs[i] = c.run(ctx) })
	}
	running.Wait()
	var all []report.Signal
	for _, c := range checks {
		all = append(all, c.signals...)
	}
	return InOrder(all), slices.DeleteFunc(errs, func(err error) bool { return err == nil })
}

// InOrder sorts signals by path and line, and drops repeats.
func InOrder(signals []report.Signal) []report.Signal {
	slices.SortFunc(signals, compareSignals)
	return slices.CompactFunc(signals, func(a, b report.Signal) bool { return compareSignals(a, b) == 0 && reflect.DeepEqual(a, b) })
}

// check is one module's share of a Check.
type check struct {
	Input
	module   *module
	profiles []Profile
	rules    []rule

	mu      sync.Mutex
	signals []report.Signal
	// complaints are the errors that do not stop the module's other calls.
	complaints []error
	answers    map[string]func() (sdk.Answer, error)
}

func (c *check) run(ctx context.Context) error {
	keep := c.recall()
	if err := inParallel(ctx, c.batches(), c.deliver); err != nil {
		return err
	} else if len(c.complaints) == 0 {
		keep()
		return nil
	}
	slices.SortFunc(c.complaints, func(a, b error) int { return cmp.Compare(a.Error(), b.Error()) })
	err := c.complaints[0]
	for _, other := range slices.CompactFunc(c.complaints, func(a, b error) bool { return a.Error() == b.Error() })[1:] {
		err = fmt.Errorf("%w; it %s", err, other.Error())
	}
	return c.module.blame(ctx, sdk.OpCheck, err)
}

// fail ends the module's check. The built-in module goes on, so that one file too hard for it hides no secret in another.
func (c *check) fail(ctx context.Context, err error) error {
	if !c.module.builtIn || ctx.Err() != nil {
		return c.module.blame(ctx, sdk.OpCheck, err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.complaints = append(c.complaints, err)
	return nil
}

// inParallel stops at the first batch that fails.
func inParallel(parent context.Context, batches []batch, do func(context.Context, batch) error) error {
	group, ctx := errgroup.WithContext(parent)
	group.SetLimit(wasm.Parallel() + 1) // One more is prepared while the others run.
	for _, b := range batches {
		if ctx.Err() == nil {
			group.Go(func() error { return do(ctx, b) })
		}
	}
	return cmp.Or(group.Wait(), parent.Err())
}

// deliver reads the files that a batch needs, and sends it in parts of a size that their texts allow.
func (c *check) deliver(ctx context.Context, b batch) (err error) {
	if b.texts, err = b.read(ctx, c.Source); err != nil {
		return err
	}
	return inParallel(ctx, b.split(sourceBytes), c.send)
}

// send makes one call, and those that its look-ups lead to.
func (c *check) send(ctx context.Context, b batch) error {
	request, err := c.request(ctx, b)
	var reply reply
	if err == nil {
		if reply, err = c.module.call(ctx, request); err != nil && !errors.Is(err, wasm.ErrFlood) {
			return c.fail(ctx, err)
		}
	}
	switch isTooMuch := errors.Is(err, wasm.ErrFlood) || errors.Is(err, errTooLarge); {
	case isTooMuch && len(b.files) > 1 && !b.whole:
		half := len(b.files) / 2
		if err := c.send(ctx, b.with(b.files[:half])); err != nil {
			return err
		}
		return c.send(ctx, b.with(b.files[half:]))
	case isTooMuch:
		return c.fail(ctx, err)
	case err != nil:
		return err
	}
	if c.module.builtIn {
		if err := c.behindMasks(ctx, b, &reply); err != nil {
			return err
		}
	}
	if err := c.keep(ctx, request, reply); err != nil || len(reply.Lookups) == 0 {
		return err
	}
	next, err := b.next(reply)
	if err != nil {
		return c.module.blame(ctx, sdk.OpCheck, err)
	}
	return c.deliver(ctx, next)
}

func (c *check) keep(ctx context.Context, request sdk.Request, reply reply) error {
	if err := checkSignals(request, reply.Signals); err != nil {
		return c.module.blame(ctx, sdk.OpCheck, err)
	}
	c.settleFixes(ctx, reply.Signals)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.signals = append(c.signals, reply.Signals...)
	if reply.Error != "" {
		c.complaints = append(c.complaints, said(reply.Error))
	}
	return nil
}

func compareSignals(a, b report.Signal) int {
	return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Side, b.Side), cmp.Compare(a.Column, b.Column),
		cmp.Compare(a.RuleID, b.RuleID), cmp.Compare(a.Message, b.Message), cmp.Compare(a.Level, b.Level),
		cmp.Compare(b.EndLine, a.EndLine), cmp.Compare(b.EndColumn, a.EndColumn))
}

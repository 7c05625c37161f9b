package testhistory

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/secret"
)

// ImportRequest asks a Client to record the reports of one run, or to merge exported history.
type ImportRequest struct {
	Scope
	Origin
	// Paths are files, folders, globs and zips, from the current folder. "-" is Stdin.
	Paths             []string
	Stdin             io.Reader
	RepeatsAreRetries bool
	Runner            testreport.Runner
}

// Import stores all that it could read, in one transaction.
func (c *Client) Import(ctx context.Context, request ImportRequest) (Imported, error) {
	upload := Upload{Scope: request.Scope}
	a, err := c.receive(ctx, &upload.Scope, request, testreport.Sources{Paths: request.Paths, Stdin: request.Stdin, Claim: func(in *bufio.Reader) (bool, error) {
		read, err := readArchive(in)
		if read != nil {
			upload.Archives = append(upload.Archives, read)
		}
		return read != nil, err
	}})
	if err != nil {
		return Imported{}, err
	}
	unreadable := append([]testreport.Unreadable{}, a.header.Unreadable...)
	if a.header.Unreadable = slices.DeleteFunc(a.header.Unreadable, isArchiveFault); len(a.digests)+len(a.header.Unreadable) > 0 {
		upload.Recording = a.recording()
	}
	result, err := c.upload(ctx, a.project, upload)
	result.Cases, result.Unreadable = a.cases, unreadable
	return result, err
}

func (c *Client) upload(ctx context.Context, p *project, upload Upload) (Imported, error) {
	if err := c.local.remember(ctx, p); err != nil {
		return Imported{}, err
	}
	if r := upload.Recording; c.Backend != c.local && r != nil {
		entries, _, _ := p.quarantine(ctx, r.Header.BaseBranch) // Settings that cannot be read excuse nothing.
		if len(entries) > 0 || p.repo != nil && r.Header.BaseBranch != "" {
			upload.Quarantine = append([]config.Quarantine{}, entries...)
		}
		if !r.Header.isOnBranch() {
			upload.Owners = p.ownersOfGroups(ctx, r.Tests)
		}
		upload.Checkout = &Checkout{Commit: r.Header.Commit, Quarantine: entries}
	}
	result, err := c.Backend.Import(ctx, upload)
	if err == nil && result.RunSummary != nil && result.LocalData == "" && p.findLeftOut(ctx, upload.Checkout, result.Commit, result.Uncommitted, result.Unrun) {
		_, err = c.Backend.Import(ctx, upload)
	}
	result.Unrun = nil
	return result, err
}

// arrival is an import that is being read.
type arrival struct {
	*project
	header  Header
	runner  testreport.Runner
	shard   string
	cases   testreport.Counts
	digests []string
	tests   *roster
	results *results
}

// receive reads the sources while git is being asked.
func (c *Client) receive(ctx context.Context, scope *Scope, request ImportRequest, sources testreport.Sources) (*arrival, error) {
	described, err := c.expect(ctx, scope, request)
	if err != nil {
		return nil, err
	}
	batch, loadErr := testreport.Load(ctx, sources)
	if errors.Is(loadErr, testreport.ErrNoReport) && request.ExitCode != nil { // A runner did run, and other jobs must not answer for it.
		batch, loadErr = &testreport.Batch{Unreadable: []testreport.Unreadable{{File: strings.Join(sources.Paths, ", "), Reason: "the runner left no report there"}}}, nil
	}
	a, err := described()
	if err = cmp.Or(err, loadErr, ctx.Err()); err != nil {
		return nil, err
	}
	a.take(batch)
	return a, nil
}

// expect starts to describe an import. The function that it returns waits for that.
func (c *Client) expect(ctx context.Context, scope *Scope, request ImportRequest) (func() (*arrival, error), error) {
	if err := cmp.Or(request.check(), checkRunner(request.Runner)); err != nil {
		return nil, err
	}
	described := sync.OnceValues(func() (*arrival, error) {
		p, err := c.open(ctx, scope)
		if err != nil {
			return nil, err
		}
		go p.secrets.index()
		a := &arrival{project: p, header: p.describe(ctx, request.Origin), runner: request.Runner, shard: request.Shard}
		a.header.Retry = request.RepeatsAreRetries
		return a, nil
	})
	go described() //nolint:errcheck // The caller gets the same result.
	return described, nil
}

// take merges the reports' cases, and notes in the header what the reports say of themselves.
func (a *arrival) take(batch *testreport.Batch) {
	a.cases, a.header.Unreadable = testreport.Count(batch.Reports...), slices.Clone(batch.Unreadable)
	a.tests, a.results = newRoster(a.cases.Total), newResults()
	a.note(batch)
	areRetries := a.header.repeatsAreRetries()
	for id, c := range a.identify(batch) {
		relation := ambiguous
		if areRetries || c.Retry {
			relation = retried
		}
		a.results.absorb(a.tests.number(id), a.attemptOf(c), relation)
	}
}

func (a *arrival) note(batch *testreport.Batch) {
	const mostAlarms = 5
	h := &a.header
	var total time.Duration
	for _, report := range batch.Reports {
		for _, alarm := range report.Alarms[:min(len(report.Alarms), max(0, mostAlarms-len(h.Alarms)))] {
			h.Alarms = union(h.Alarms, []string{cut(a.secrets.tree().Echoes().MaskProse(alarm))})
		}
		if len(report.Shards) > 0 {
			h.Labels = union(h.Labels, report.Shards)
		}
		a.digests, total = append(a.digests, report.Digest), total+report.Duration
	}
	h.Millis += total.Round(time.Millisecond).Milliseconds()
}

// identify yields each case that counts, with its test.
func (a *arrival) identify(batch *testreport.Batch) iter.Seq2[identity, *testreport.Case] {
	return func(yield func(identity, *testreport.Case) bool) {
		var group *testreport.Group
		var prefix string
		var echoes secret.Echoes
		portable := a.portablePaths(batch)
		for _, report := range batch.Reports {
			for i := range report.Cases {
				c := &report.Cases[i]
				if c.Group != group {
					group, prefix, echoes = c.Group, identityPrefix(portable(*c.Group)), a.secrets.ofNames(*c.Group)
				}
				if !c.Superseded && !yield(identity(prefix+withoutSecrets(c.Name, echoes)), c) {
					return
				}
			}
		}
	}
}

func (a *arrival) attemptOf(c *testreport.Case) attempt {
	next := attempt{mark: mark(c.Status), millis: uint32(min((c.Duration.Microseconds()+500)/1000, math.MaxUint32))}
	if c.Flaky {
		next.mark |= retried
	}
	if f := c.Failure; f != nil {
		runner := cmp.Or(a.runner, c.Runner)
		file := a.locate(f.File, runner)
		echoes := a.secrets.ofFailure(*c.Group, file)
		next.trace = echoes.Mask(f.Trace)
		next.failure = &failure{Message: cleanMessage(echoes.Mask(f.Message)), File: file, Line: f.Line, Runner: runner, Synthetic: c.Whole}
	}
	return next
}

// recording ends the arrival.
func (a *arrival) recording() *Recording {
	h := a.header
	slices.Sort(a.digests)
	h.settle(a.results, a.tests.ids)
	// Stored imports are known again by this digest, so its recipe must not change.
	h.Digest = shortDigest(fmt.Sprint(a.digests, h.Unreadable, a.shard, h.Partial, h.Retry, h.CreatedAt, h.exitCode() != 0, h.repeatsAreRetries()))
	if h.Run != "" { // The same import on another machine has the same id.
		h.ID = shortDigest(h.Run, h.Branch, h.Job, h.Node, fmt.Sprint(h.Attempt, h.exitCode()), h.Digest)[:idLength]
	}
	return &Recording{Entry: Entry{h, a.digests, a.results}, Tests: a.tests.ids, roster: a.tests}
}

package executor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/qa-orch/qa-orch/core/schema"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/pack"
)

// Lookups bounds the code that a model may ask for in one job. A zero takes its default.
type Lookups struct {
	// Rounds is how often a job may ask. Each costs one more call.
	Rounds int
	// Count and Bytes bound the refs of one round, and their text.
	Count, Bytes int
	// Off makes every first answer final.
	Off bool
}

// The default limits on look-ups.
const (
	DefaultLookupRounds = 3
	DefaultLookupCount  = 12
	DefaultLookupBytes  = 40_000
)

func (l Lookups) withDefaults() Lookups {
	if l.Off {
		return Lookups{Bytes: cmp.Or(l.Bytes, DefaultLookupBytes), Off: true}
	}
	return Lookups{Rounds: cmp.Or(l.Rounds, DefaultLookupRounds), Count: cmp.Or(l.Count, DefaultLookupCount), Bytes: cmp.Or(l.Bytes, DefaultLookupBytes)}
}

// lookupRequest is the part of every answer that asks for code.
type lookupRequest struct {
	// Notes come back in the next prompt, as a model keeps nothing between calls.
	Notes   string   `json:"working_notes,omitempty"`
	Lookups []string `json:"lookups,omitempty"`
}

func (r lookupRequest) request() lookupRequest { return r }

type answer interface{ request() lookupRequest }

// question is what one job asks of a model, and the judge of its final answer.
type question[A answer] interface {
	label() label
	// open builds the first prompt up to the form of the answer, and tells seen of the code in it.
	// Its schema leaves out the unasked keys.
	open(ctx context.Context, seen *seen, unasked []string) (Job, error)
	// judge holds a final answer against what was seen. An error is no fault of the answer's.
	judge(ctx context.Context, answer A, seen *seen) (judgement, error)
}

// inquiry puts a question to a model in rounds. Each prompt is the one before it with text added, so a provider's cache holds most of it.
type inquiry[A answer] struct {
	question[A]
	*plan
	seen    *seen
	current Job
	// asked is what the latest answer wants served.
	asked lookupRequest
	// served counts the rounds of look-ups so far.
	served int
}

func inquire[A answer](p *plan, q question[A]) *inquiry[A] {
	return &inquiry[A]{question: q, plan: p, seen: &seen{pack.NewSheet(0, nil).Packet, p.material}}
}

// ask puts questions to the model side by side, and returns when all have ended.
func ask[A answer, Q question[A]](ctx context.Context, r *run, questions []Q) error {
	tasks := lists.Map(questions, func(q Q) task { return inquire[A](r.plan, q) })
	return runAll(ctx, r.pool, tasks)
}

// converse takes an inquiry to its final answer. Each round is a job of its own, with its retries and its checkpoint.
func (q *inquiry[A]) converse(ctx context.Context, p *pool, queued time.Time) error {
	for {
		if err := p.run(ctx, q, queued); err != nil || len(q.asked.Lookups) == 0 {
			return err
		}
		if err := q.serve(ctx); err != nil {
			return err
		}
		queued = time.Now()
		p.tally.update(func(p *Progress) { p.Total++ })
	}
}

func (q *inquiry[A]) job(ctx context.Context) (Job, error) {
	if q.current.Round > 0 {
		return q.current, nil
	}
	var unasked []string
	if q.Lookups.Off {
		unasked = []string{"lookups"}
	}
	job, err := q.open(ctx, q.seen, unasked)
	if err != nil {
		return job, err
	}
	job.Round = 1
	err = job.add("answer", struct {
		Lookups
		Language, Shape string
	}{q.Lookups, q.Language, schema.Shape(job.OutputSchema)})
	q.current = job
	return job, err
}

func (q *inquiry[A]) check(ctx context.Context, text []byte) (judgement, error) {
	var answer A
	if faults := decode(text, q.current, &answer); faults != nil {
		return judgement{faults: faults}, nil //nolint:nilerr // The answer is at fault, and the check is not.
	}
	request := answer.request()
	request.Lookups = slices.DeleteFunc(request.Lookups, func(ref string) bool { return ref == "" })
	if len(request.Lookups) > 0 && q.served < q.Lookups.Rounds {
		return judgement{grade: sound, keep: func() { q.asked = request }}, nil
	}
	j, err := q.judge(ctx, answer, q.seen)
	if len(request.Lookups) > 0 { // An answer that is still waiting for code may have left its findings for later.
		j.grade = min(j.grade, incomplete)
		j.faults = errors.Join(fault.Errorf("no more look-ups are served; leave them out, and give your whole final answer"), j.faults)
	}
	return j, err
}

// serve adds what was asked for to the prompt.
func (q *inquiry[A]) serve(ctx context.Context) error {
	const maxNoteBytes, frameBytes = 4000, 8000
	asked := q.asked
	refs := asked.Lookups[:min(len(asked.Lookups), q.Lookups.Count)]
	served, err := q.seen.lookUp(ctx, refs, min(q.Lookups.Bytes, maxPromptBytes-len(q.current.Prompt)-frameBytes))
	if err != nil {
		return err
	}
	q.asked, q.served = lookupRequest{}, q.served+1
	return q.nextRound("round", struct {
		Round, Count  int
		Notes, Served fence
		Skipped, Last bool
	}{
		q.current.Round + 1, q.Lookups.Count, newFence("your notes", plaintext.Clip(asked.Notes, maxNoteBytes)), newFence("look-ups", served),
		len(refs) < len(asked.Lookups), q.served == q.Lookups.Rounds,
	})
}

// nextRound adds a template to the prompt, for one more call.
func (q *inquiry[A]) nextRound(name string, data any) error {
	q.current.Round++
	q.current.PrefixBytes = append(slices.Clip(q.current.PrefixBytes), len(q.current.Prompt))
	return q.current.add(name, data)
}

package wasm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"
)

// errInterrupted ends a call whose worker was stopped through no fault of that call, which is then made again.
var errInterrupted = errors.New("the worker was stopped")

type result struct {
	reply []byte
	err   error
}

// process is the host's end of a worker.
type process struct {
	requests frameWriter
	lastID   atomic.Uint32
	waiting  sync.Map // From a request's ID to its chan result.
	idle     *time.Timer

	// life ends with the worker, and its cause is what the calls in flight return.
	life   context.Context
	stop   context.CancelCauseFunc
	loaded chan struct{}
	exited chan struct{}
}

func start(cache string, binary []byte) (*process, error) {
	p := &process{loaded: make(chan struct{}), exited: make(chan struct{})}
	p.life, p.stop = context.WithCancelCause(context.Background())
	if err := p.spawn(cache); err != nil {
		return nil, fmt.Errorf("could not be given a worker process: %w", err)
	}
	p.idle = time.AfterFunc(compileLimit+idleLimit, func() { p.stop(errInterrupted) })
	go func() {
		if r := p.exchange(binary, compileLimit); r.err != nil {
			p.stop(r.err)
		}
		p.idle.Reset(idleLimit)
		close(p.loaded)
	}()
	return p, nil
}

func (p *process) spawn(cache string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(p.life, self, workerArgument, cache)
	cmd.Env = []string{workerVariable + "=1"}
	stderr := &excerpt{}
	cmd.Stderr = stderr
	if p.requests.w, err = cmd.StdinPipe(); err != nil {
		return err
	}
	replies, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		p.deliver(replies)
		_ = cmd.Wait() // The state says all there is to say.
		p.stop(fmt.Errorf("ended its worker process (%v)%s", cmd.ProcessState, stderr.quote()))
		close(p.exited)
	}()
	return nil
}

func (p *process) alive() bool { return p.life.Err() == nil }

func (p *process) call(request []byte, limit time.Duration) result {
	<-p.loaded
	p.idle.Reset(limit + idleLimit)
	return p.exchange(request, limit)
}

// exchange sends one request and waits for its reply. Past the limit, it stops the worker.
func (p *process) exchange(request []byte, limit time.Duration) result {
	id, answer := p.lastID.Add(1), make(chan result, 1)
	p.waiting.Store(id, answer)
	defer p.waiting.Delete(id)
	go p.requests.send(id, request, nil)
	select {
	case r := <-answer:
		return r
	case <-p.life.Done():
		return result{err: context.Cause(p.life)}
	case <-time.After(limit):
		err := fmt.Errorf("ran for more than %v", limit)
		select {
		case <-p.loaded:
			p.stop(errInterrupted)
		default:
			err = fmt.Errorf("took more than %v to compile", limit)
		}
		return result{err: err}
	}
}

func (p *process) deliver(replies io.Reader) {
	for {
		reply, err := readFrame(replies)
		if err != nil {
			return
		}
		r := result{reply: reply.body}
		if reply.Failed {
			r = result{err: errors.New(string(reply.body))}
		}
		if answer, found := p.waiting.LoadAndDelete(reply.ID); found {
			answer.(chan result) <- r
		}
	}
}

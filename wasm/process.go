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
	// overdue says that the guest is still running.
	overdue bool
}

// process is the host's end of a worker.
type process struct {
	requests frameWriter
	lastID   atomic.Uint32
	waiting  sync.Map // From a request's ID to its chan frame.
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
		if r := p.exchange(binary, 0); r.err != nil {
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
	cmd.Env = []string{workerVariable + "=1", "GOGC=300"}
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
	r := p.exchange(request, limit)
	if r.overdue {
		p.stop(errInterrupted)
	}
	return r
}

// exchange sends one request and waits for its reply. The limit counts from the guest's start,
// since the worker may first wait for other guests to end.
func (p *process) exchange(request []byte, limit time.Duration) result {
	id, frames := p.lastID.Add(1), make(chan frame, 2)
	p.waiting.Store(id, frames)
	defer p.waiting.Delete(id)
	go p.requests.send(id, data, request)
	deadline, late := time.After(compileLimit), "was not ready to run within "+compileLimit.String()
	for {
		select {
		case reply := <-frames:
			switch reply.Kind {
			case started:
				deadline, late = time.After(limit), "ran for more than "+limit.String()
			case flooded:
				return result{err: ErrFlood}
			case failure:
				return result{err: errors.New(string(reply.body))}
			default:
				return result{reply: reply.body}
			}
		case <-p.life.Done():
			return result{err: context.Cause(p.life)}
		case <-deadline:
			return result{err: errors.New(late), overdue: true}
		}
	}
}

func (p *process) deliver(replies io.Reader) {
	for {
		reply, err := readFrame(replies)
		if err != nil {
			return
		}
		if frames, found := p.waiting.Load(reply.ID); found {
			frames.(chan frame) <- reply
		}
	}
}

package server

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/qa-orch/qa-orch/cmd/internal/server/access"
	"github.com/qa-orch/qa-orch/cmd/internal/server/pages"
	"github.com/qa-orch/qa-orch/core/team"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

const (
	headerLimit  = 10 * time.Second
	strangerRate = 5
	// burstSeconds is how much of its rate a caller may use up at once.
	burstSeconds = 10
	maxFormBytes = 64 << 10
)

// limiter holds a token bucket for each name that has been busy of late.
type limiter struct {
	rate    int
	mu      sync.Mutex
	buckets map[string]*rate.Limiter
}

func newLimiter(perSecond int) *limiter {
	return &limiter{rate: perSecond, buckets: map[string]*rate.Limiter{}}
}

func (l *limiter) admit(name string) error {
	const mostNames = 50_000
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.buckets[name] == nil {
		if len(l.buckets) >= mostNames {
			clear(l.buckets)
		}
		l.buckets[name] = rate.NewLimiter(rate.Limit(l.rate), burstSeconds*l.rate)
	}
	if !l.buckets[name].Allow() {
		return errTooOften
	}
	return nil
}

func addressOf(r *http.Request) string {
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	return host
}

// identify gives the request its caller. Strangers have a limit of their own, so that they use up nobody's.
func (s *Server) identify(w http.ResponseWriter, r *http.Request, cookie string) (*http.Request, error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		token = ""
	}
	holder, err := s.access.Identify(r.Context(), strings.TrimSpace(token), cookie)
	if errors.Is(err, access.ErrUnknown) && s.strangers.admit(addressOf(r)) != nil {
		return r, errTooOften
	} else if err != nil {
		return r, err
	}
	w.(*recorder).caller = holder.ID
	return r.WithContext(team.WithCaller(r.Context(), holder.Caller)), s.callers.admit(holder.ID)
}

// forPrograms takes only a token: no page of another site can make a browser send one.
func (s *Server) forPrograms(next pages.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		r, err := s.identify(w, r, "")
		if err == nil {
			err = next(w, r)
		}
		if err != nil {
			s.refuse(w, r, err)
		}
	}
}

// forBrowsers needs no credential, and shows an error as a page.
func (s *Server) forBrowsers(next pages.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		if err := next(w, r); err != nil {
			s.fail(w, r, err)
		}
	}
}

// forPeople shows a stranger the way to sign in, in place of the page.
func (s *Server) forPeople(next pages.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch r, err := s.identify(w, r, cookieValue(r, signInCookie)); {
		case errors.Is(err, access.ErrUnknown) && r.Method == http.MethodGet:
			s.pages.SignIn(w, r, r.URL.RequestURI(), "")
		case errors.Is(err, access.ErrUnknown):
			s.pages.SignIn(w, r, "/", "")
		case err != nil:
			s.fail(w, r, err)
		default:
			s.forBrowsers(next)(w, r)
		}
	}
}

// recorder notes what the log and the metrics tell of a request.
type recorder struct {
	http.ResponseWriter
	status int
	caller string
}

func (r *recorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

func (r *recorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }

// observe logs and counts each request. Neither has a query or a project's name, and the metrics have only routes.
func (s *Server) observe(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		began, recorded := time.Now(), &recorder{ResponseWriter: w, status: http.StatusOK}
		w.Header().Set(team.OperationHeader, team.NoOperation)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-store")
		defer func() {
			if cause := recover(); cause != nil {
				s.Log.Error("panic", "path", r.URL.Path, "cause", cause, "stack", string(debug.Stack()))
				// As an outage, it would be sent again for ever, ahead of every later upload.
				s.refuse(recorded, r, fault.Errorf("the server could not process this request; its log says why"))
			}
			s.metrics.record(r.Pattern, recorded.status, time.Since(began))
			if r.URL.Path != "/healthz" {
				s.Log.Info("request", "method", r.Method, "path", r.URL.Path, "status", recorded.status,
					"ms", float64(time.Since(began).Microseconds())/1000, "caller", recorded.caller, "address", addressOf(r))
			}
		}()
		next.ServeHTTP(recorded, r)
	})
}

var errTooSlow = errors.New("the request came too slowly, or only in part")
var errTooOften = errors.New("too many requests; try again in a second")

// refuse answers a program with an error.
func (s *Server) refuse(w http.ResponseWriter, r *http.Request, err error) {
	status, text := s.explain(w, r, err)
	writeJSON(w, status, team.Problem{Error: text})
}

// fail answers a person with an error.
func (s *Server) fail(w http.ResponseWriter, r *http.Request, err error) {
	status, text := s.explain(w, r, err)
	s.pages.Fail(w, r, status, text)
}

// explain gives an error's status, and the words that the caller may see.
func (s *Server) explain(w http.ResponseWriter, r *http.Request, err error) (status int, text string) {
	_, isTooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case errors.Is(err, access.ErrUnknown):
		w.Header().Set("WWW-Authenticate", "Bearer")
		return http.StatusUnauthorized, err.Error()
	case errors.Is(err, errTooOften):
		w.Header().Set("Retry-After", "1")
		return http.StatusTooManyRequests, err.Error()
	case isTooLarge:
		return http.StatusRequestEntityTooLarge, fmt.Sprintf("the request is over %d MiB; send it in parts", team.MaxBodyBytes>>20)
	case errors.Is(err, errTooSlow):
		return http.StatusRequestTimeout, err.Error()
	case errors.Is(err, team.ErrForbidden):
		return http.StatusForbidden, err.Error()
	case errors.Is(err, team.ErrNotFound):
		return http.StatusNotFound, err.Error()
	case errors.Is(err, fault.ErrBad):
		return http.StatusBadRequest, err.Error()
	case r.Context().Err() == nil:
		s.Log.Error("the store failed", "path", r.URL.Path, "error", err)
	}
	return http.StatusServiceUnavailable, "the server's store is not available; its log says why"
}

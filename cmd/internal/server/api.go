package server

import (
	"bytes"
	"errors"
	"net/http"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"github.com/qa-orch/qa-orch/cmd/internal/server/pages"
	"github.com/qa-orch/qa-orch/core/team"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

const (
	// bodyBudget is how many bytes of requests are worked on at once. The rest wait, unread.
	bodyBudget = 2 * team.MaxBodyBytes
	// smallBody takes nothing from the budget, so that questions never wait behind uploads.
	smallBody = 64 << 10
	// slowestSender is in bytes a second.
	slowestSender = 128 << 10
)

// operation answers a POST of an operation's request with its reply.
func (s *Server) operation(op team.Operation) pages.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		size := r.ContentLength
		if size > team.MaxBodyBytes {
			return &http.MaxBytesError{Limit: team.MaxBodyBytes}
		} else if size < 0 {
			size = team.MaxBodyBytes
		}
		if size > smallBody {
			if err := s.bodies.Acquire(r.Context(), size); err != nil {
				return err
			}
			defer s.bodies.Release(size)
		}
		request, reply := op.New()
		if err := decode(w, r, size, request); err != nil {
			return err
		}
		if err := s.service.Do(r.Context(), op, request, reply); err != nil {
			return err
		}
		w.Header().Set(team.OperationHeader, op.About().Name)
		writeJSON(w, http.StatusOK, reply)
		return nil
	}
}

// decode reads a request of at most size bytes.
func decode(w http.ResponseWriter, r *http.Request, size int64, request team.Request) error {
	allowed := min(headerLimit+time.Duration(size/slowestSender)*time.Second, 2*time.Minute)
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(allowed)) // Without it, the server's own deadline holds.
	body := bytes.NewBuffer(make([]byte, 0, max(0, r.ContentLength)+bytes.MinRead))
	if _, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, size)); err != nil {
		return errors.Join(errTooSlow, err)
	}
	decoder := json.NewDecoder(body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(request); err != nil {
		return fault.Errorf("the request does not fit the operation (%.300s); see %sopenapi.json, or upgrade a server that is older than its client", err.Error(), team.APIPath)
	}
	return nil
}

func unknownOperation(http.ResponseWriter, *http.Request) error {
	return fault.Errorf("%w: there is no such operation; each is a POST, and %sopenapi.json lists them", team.ErrNotFound, team.APIPath)
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // Only a client that has gone makes it fail.
}

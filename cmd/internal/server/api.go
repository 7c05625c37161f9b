package server

import (
	"bytes"
	"errors"
	"net/http"
	"time"

	json "github.com/go-json-experiment/json/v1"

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

var errTooSlow = errors.New("the request came too slowly, or only in part")

// operation answers a POST of an operation's request with its reply.
func (s *Server) operation(op team.Operation) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, reply := op.New()
		release, err := s.decode(w, r, request)
		defer release()
		if err == nil {
			err = s.service.Do(r.Context(), op, request, reply)
		}
		if err != nil {
			s.refuse(w, r, err)
			return
		}
		w.Header().Set(team.OperationHeader, op.About().Name)
		writeJSON(w, http.StatusOK, reply)
	})
}

// decode reads a request once there is room for it. It holds that room until release is called.
func (s *Server) decode(w http.ResponseWriter, r *http.Request, request team.Request) (release func(), err error) {
	size := r.ContentLength
	switch release = func() {}; {
	case size > team.MaxBodyBytes:
		return release, &http.MaxBytesError{Limit: team.MaxBodyBytes}
	case size < 0:
		size = team.MaxBodyBytes
	}
	if size > smallBody {
		if err := s.bodies.Acquire(r.Context(), size); err != nil {
			return release, err
		}
		release = func() { s.bodies.Release(size) }
	}
	allowed := min(headerLimit+time.Duration(size/slowestSender)*time.Second, 2*time.Minute)
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(allowed)) // Without it, the server's own deadline holds.
	body := bytes.NewBuffer(make([]byte, 0, max(0, r.ContentLength)+bytes.MinRead))
	if _, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, size)); err != nil {
		return release, errors.Join(errTooSlow, err)
	}
	decoder := json.NewDecoder(body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(request); err != nil {
		return release, fault.Errorf("the request does not fit the operation (%.300s); see %sopenapi.json, or upgrade a server that is older than its client", err.Error(), team.APIPath)
	}
	return release, nil
}

func (s *Server) refuse(w http.ResponseWriter, r *http.Request, err error) {
	status, text := s.explain(w, r, err)
	writeJSON(w, status, team.Problem{Error: text})
}

func unknownOperation(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusNotFound, team.Problem{Error: "there is no such operation; each is a POST, and " + team.APIPath + "openapi.json lists them"})
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // Only a client that has gone makes it fail.
}

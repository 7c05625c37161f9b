package forge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

const (
	maxTries = 4
	// maxWait is the longest that one rate limit is sat out.
	maxWait     = 5 * time.Minute
	replyWithin = time.Minute
)

// Error is a forge's answer that is no success.
type Error struct {
	Status  int
	Message string
}

func (e *Error) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%d %s: %s", e.Status, http.StatusText(e.Status), e.Message), ": ")
}

// Is says whether err is an [*Error] with one of these statuses.
func Is(err error, statuses ...int) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && slices.Contains(statuses, refusal.Status)
}

// Client sends the token to the site's API and nowhere else, sits out rate limits, repeats what is safe to repeat,
// and turns each refusal into an [*Error]. The forges' libraries are given no token.
func (s Site) Client() *http.Client {
	base := http.DefaultTransport.(*http.Transport).Clone()
	base.ResponseHeaderTimeout = replyWithin
	return &http.Client{Transport: transport{s, base}, CheckRedirect: followReads}
}

// followReads refuses to turn a write into a read, which would look like a success.
func followReads(next *http.Request, via []*http.Request) error {
	if next.Method != via[0].Method || len(via) > maxTries {
		return errors.New("the forge redirects here; give its current address, and the repository's")
	}
	return nil
}

type transport struct {
	site Site
	base http.RoundTripper
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	for try := 1; ; try++ {
		response, err := t.send(request)
		// A POST that got no clear answer may have been carried out.
		wait, again := time.Second<<(try-1)/2, request.Method != http.MethodPost
		if err == nil {
			if response.StatusCode < http.StatusBadRequest {
				return response, nil
			}
			refusal := t.refusal(response)
			if asked, limited := rateLimit(response.Header, refusal, try); limited {
				wait, again = asked, true
			} else {
				again = again && refusal.Status >= http.StatusInternalServerError
			}
			err = refusal
		}
		switch {
		case wait > maxWait:
			return nil, fmt.Errorf("the rate limit lasts another %s; try again then (%v)", wait.Round(time.Minute), err) //nolint:errorlint // It is no refusal of what was asked.
		case !again || try == maxTries:
			return nil, err
		}
		if err := sleep(request.Context(), wait); err != nil {
			return nil, err
		}
	}
}

func (t transport) send(original *http.Request) (_ *http.Response, err error) {
	request := original.Clone(original.Context())
	if original.GetBody != nil {
		if request.Body, err = original.GetBody(); err != nil {
			return nil, err
		}
	}
	if api, err := url.Parse(t.site.API); err == nil && t.site.Token != "" && request.URL.Scheme == api.Scheme && request.URL.Host == api.Host {
		request.Header.Set("Authorization", "Bearer "+t.site.Token)
	}
	request.Header.Set("User-Agent", Name)
	return t.base.RoundTrip(request)
}

func (t transport) refusal(response *http.Response) *Error {
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, 16<<10)) // The status says enough without it.
	var reply struct {
		Message string
		Errors  json.RawMessage
	}
	message := string(body)
	if json.Unmarshal(body, &reply) == nil && reply.Message != "" {
		message = reply.Message + " " + strings.TrimPrefix(string(reply.Errors), "null")
	}
	if t.site.Token != "" {
		message = strings.ReplaceAll(message, t.site.Token, "["+t.site.Kind.TokenVariable()+"]")
	}
	return &Error{response.StatusCode, plaintext.Clip(plaintext.OneLine(message), 300)}
}

// rateLimit says whether a refusal is one, and how long to wait. GitHub's may be a 403.
func rateLimit(header http.Header, refusal *Error, try int) (time.Duration, bool) {
	if !Is(refusal, http.StatusForbidden, http.StatusTooManyRequests) {
		return 0, false
	}
	if seconds, err := strconv.Atoi(header.Get("Retry-After")); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	either := func(name string) string { return cmp.Or(header.Get("X-"+name), header.Get(name)) }
	if reset, err := strconv.ParseInt(either("RateLimit-Reset"), 10, 64); err == nil && either("RateLimit-Remaining") == "0" {
		return time.Until(time.Unix(reset+1, 0)), true
	}
	if refusal.Status == http.StatusTooManyRequests || strings.Contains(refusal.Message, "rate limit") {
		return time.Duration(try) * time.Minute, true
	}
	return 0, false
}

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

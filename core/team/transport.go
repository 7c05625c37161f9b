package team

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// send makes one call, within its time limit.
func (c *Client) send(ctx context.Context, about About, body []byte, reply any) error {
	if err := c.check(); err != nil {
		return err
	}
	if len(body) > MaxBodyBytes {
		return refusal{http.StatusBadRequest, fmt.Sprintf("the request has %d MiB, and a server takes %d; send it in parts, such as shards or cycles", len(body)>>20, MaxBodyBytes>>20)}
	}
	if last := c.lastOutage.Load(); last != nil && time.Since(last.at) < outageMemory {
		return last
	}
	limit := readLimit
	if about.Needs != Viewer || about.Name == Export.about.Name {
		limit = writeLimit
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	waiting := time.AfterFunc(patience, func() {
		c.notify(fmt.Sprintf("the server %s has not answered yet; waiting up to %.0f seconds", c.server, limit.Seconds()))
	})
	defer waiting.Stop()
	return c.repeat(ctx, about.Name, body, reply)
}

// repeat posts again after a brief outage, and for as long as ctx allows where the server asks for a pause. Every operation is safe to repeat.
func (c *Client) repeat(ctx context.Context, name string, body []byte, reply any) error {
	deadline, _ := ctx.Deadline()
	for failures := 0; ; {
		status, err := c.post(ctx, name, body, reply)
		down, isDown := errors.AsType[*outage](err)
		wait, isLimited := errors.AsType[limited](err)
		if isDown {
			failures++
			wait.pause = time.Duration(failures*failures) * 50 * time.Millisecond
		}
		switch isLast := failures >= 3 || ctx.Err() != nil; {
		case isLimited && time.Until(deadline)-patience < wait.pause:
			return fmt.Errorf("%w by %s, as %w; raise its --rate or its proxy's limit, or give each job its own token", errTurnedAway, c.server, err)
		case !isDown && !isLimited:
			return err
		case isDown && isLast && status == http.StatusRequestTimeout:
			return fmt.Errorf("%w by %s, as the request came too slowly; send it in parts, or over a faster link", errTurnedAway, c.server)
		case isDown && isLast:
			c.lastOutage.Store(down)
			return down
		}
		select {
		case <-ctx.Done():
		case <-time.After(wait.pause):
		}
	}
}

// IsConfidential says whether what is sent to a URL is hidden from the network.
func IsConfidential(u *url.URL) bool {
	address, _ := netip.ParseAddr(u.Hostname())
	return u.Scheme == "https" || u.Scheme == "http" && (u.Hostname() == "localhost" || address.IsLoopback())
}

func (c *Client) check() error {
	switch u, err := url.Parse(c.server); {
	case err != nil || u.Host == "" || u.User != nil || u.RawQuery != "" || u.Scheme != "http" && u.Scheme != "https":
		return fault.Errorf("QA_ORCHESTRATOR_SERVER is not a server's URL; give one such as https://qa.example.com")
	case !IsConfidential(u):
		return fault.Errorf("the token is not sent to %s, as plain HTTP would expose it; use https://, or a loopback address", c.server)
	case c.token == "" || strings.ContainsFunc(c.token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return fault.Errorf("QA_ORCHESTRATOR_SERVER is set, but QA_ORCHESTRATOR_TOKEN holds no token; 'qa-orch token create' makes one on the server")
	}
	return nil
}

func (c *Client) post(ctx context.Context, name string, body []byte, reply any) (status int, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.server+APIPath+name, bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultTransport.RoundTrip(request) // A redirect is not followed, as it could lead the token anywhere.
	if err != nil {
		return 0, c.unanswered(err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	var problem Problem
	done := response.Header.Get(OperationHeader)
	isOwn := done != ""
	if response.StatusCode != http.StatusOK && isOwn {
		_ = json.Unmarshal(answer, &problem) // A page holds none.
	}
	switch status = response.StatusCode; {
	case err != nil && status == http.StatusOK: // A refusal counts though it is cut, as a TLS port cuts its own.
		return status, c.outage(err)
	case status == http.StatusOK && done == name && json.Unmarshal(answer, reply) == nil:
		return status, nil
	case status == http.StatusTooManyRequests:
		return status, limitOf(response)
	case status >= http.StatusInternalServerError || status == http.StatusRequestTimeout:
		return status, c.outage(errors.New(cmp.Or(problem.Error, response.Status)))
	case problem.Error != "":
		return status, refusal{status, problem.Error}
	case status == http.StatusRequestEntityTooLarge: // As a refusal, a kept upload holds up no other.
		return status, refusal{status, fmt.Sprintf("a proxy in front of %s refused a request of %d KiB; raise its limit to %d MiB", c.server, len(body)>>10+1, MaxBodyBytes>>20)}
	case status == http.StatusBadRequest && request.URL.Scheme == "http":
		return status, fault.Errorf("%s answered %q, as a TLS port does to plain HTTP; start QA_ORCHESTRATOR_SERVER with https://", c.server, response.Status)
	case isOwn || status/100 == 3:
		return status, fmt.Errorf("%w by %s, which answered %q, and not as qa-orch's API does; check QA_ORCHESTRATOR_SERVER, and any proxy", errTurnedAway, c.server, response.Status)
	}
	return status, c.outage(fmt.Errorf("something answered %q, and not as qa-orch does; check QA_ORCHESTRATOR_SERVER, and any proxy", response.Status))
}

// outage is the error of a server that could not answer.
type outage struct {
	error
	at time.Time
}

func (c *Client) outage(cause error) *outage {
	return &outage{fmt.Errorf("the server %s is out of reach (%w)", c.server, cause), time.Now()}
}

// These come from a server that is up, and last until someone mends them. Taken for outages, they would leave CI green while every run is lost.
var (
	errHandshake  = fault.Errorf("no secure connection")
	errTurnedAway = fault.Errorf("turned away")
)

// limited is a refusal that asks for a pause.
type limited struct{ pause time.Duration }

func (limited) Error() string { return "over the rate limit" }

// limitOf reads Retry-After, which is seconds or a date.
func limitOf(response *http.Response) limited {
	text := response.Header.Get("Retry-After")
	pause, _ := time.ParseDuration(text + "s")
	if date, err := http.ParseTime(text); err == nil {
		pause = time.Until(date)
	}
	return limited{max(pause, time.Second)}
}

// unanswered says why a request got no answer.
func (c *Client) unanswered(cause error) error {
	if _, isUntrusted := errors.AsType[*tls.CertificateVerificationError](cause); isUntrusted {
		return fmt.Errorf("%w to %s (%w); renew the certificate, or make this machine trust it", errHandshake, c.server, cause)
	} else if alert, isNet := errors.AsType[*net.OpError](cause); isNet && alert.Op == "remote error" {
		return fmt.Errorf("%w to %s (%w); check the TLS settings of the server or its proxy", errHandshake, c.server, cause)
	} else if _, isPlain := errors.AsType[tls.RecordHeaderError](cause); isPlain { // Nothing is kept for an address that must change.
		return fault.Errorf("%s does not speak TLS; check the scheme and port in QA_ORCHESTRATOR_SERVER", c.server)
	}
	return c.outage(cause)
}

// refusal is a server's, with its words.
type refusal struct {
	status int
	text   string
}

func (r refusal) Error() string { return r.text }

func (r refusal) Is(target error) bool {
	return target == fault.ErrBad || target == ErrForbidden && r.status == http.StatusForbidden || target == ErrNotFound && r.status == http.StatusNotFound
}

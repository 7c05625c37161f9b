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
	"os"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// MaxBodyBytes bounds a request.
const MaxBodyBytes = 128 << 20

// OperationHeader names the operation that a reply is of. Without it, any service's 200 would pass for a receipt.
const OperationHeader = "Qa-Orch-Operation"

const (
	readLimit  = 15 * time.Second
	writeLimit = 2 * time.Minute
	// patience is how long a call waits before it says that it does.
	patience = 5 * time.Second
	// outageMemory is how long a server that was down is taken to stay so, which spares each call the wait.
	outageMemory = 10 * time.Second
)

// Client sends operations to the team's server. While that is down, it keeps uploads and answers from local data.
// It is safe for concurrent use.
type Client struct {
	// Notify, if set, is told once of each thing that the user should know and that is no error.
	Notify func(string)

	server, token string
	spool         spool
	local         *records
	lastOutage    atomic.Pointer[outage]
	localAnswers  atomic.Int64
	told          sync.Map
}

// NewClient touches nothing until a call needs it. The store is this machine's.
func NewClient(settings config.Settings, local store.Store) *Client {
	c := &Client{server: strings.TrimRight(settings.Server, "/"), token: settings.Token}
	c.spool.open(settings.DataDir, c.server, c.role())
	c.local = &records{testhistory.NewService(local), &journal{Store: local}}
	return c
}

// role is what the token says of itself.
func (c *Client) role() Role {
	role, _, _ := strings.Cut(strings.TrimPrefix(c.token, TokenPrefix), "_")
	return Role(role)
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

func (c *Client) notify(text string) {
	if _, isOld := c.told.LoadOrStore(text, true); !isOld && c.Notify != nil {
		c.Notify(text)
	}
}

// Offer makes a write whose failure must not fail the work that it records.
func (c *Client) Offer(ctx context.Context, op Operation, request Request) {
	if _, reply := op.New(); c.role() == Viewer {
		c.notify("this is stored only here, and not on the server: a viewer's token uploads nothing")
	} else if err := c.Do(ctx, op, request, reply); err != nil {
		c.notify("this is stored only here, and not on the server: " + err.Error())
	}
}

// Do sends what was kept, and then the operation.
func (c *Client) Do(ctx context.Context, op Operation, request Request, reply any) error {
	about := op.About()
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	if err = c.flush(ctx, request.Where().Project); err == nil {
		err = c.send(ctx, about, body, reply)
	}
	if err == nil || ctx.Err() != nil {
		return err
	}
	_, isDown := errors.AsType[*outage](err)
	why := err.Error() + "; this answer is from local data"
	if about.is(spooled) && (isDown || errors.Is(err, errHandshake) || errors.Is(err, errTurnedAway)) {
		if err := c.spool.keep(about, request); err != nil {
			return err
		}
		kept := fmt.Errorf("%w; the upload is kept in %s, and a later command sends it unless that folder is discarded, as on a CI runner", err, c.spool.dir)
		if why = kept.Error(); !isDown {
			return kept
		}
	} else if !about.is(advisory) && (!isDown || !about.is(local)) {
		return err
	}
	if about.is(local) {
		if localErr := op.run(ctx, c.local, request, reply); localErr != nil {
			return fmt.Errorf("%w, and the local data has no answer: %s", err, localErr.Error())
		}
		c.localAnswers.Add(1)
		disclose(reply, why)
	}
	c.notify(why)
	return nil
}

// LocalAnswers counts the answers that came from local data. It is 0 for a nil client.
func (c *Client) LocalAnswers() int64 {
	if c == nil {
		return 0
	}
	return c.localAnswers.Load()
}

func disclose(reply any, why string) {
	if held := reflect.ValueOf(reply).Elem(); held.Kind() == reflect.Pointer {
		reply = held.Interface()
	}
	if offline, can := reply.(interface{ Disclose(string) }); can {
		offline.Disclose(why)
	}
}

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

// refusal is a server's, with its words.
type refusal struct {
	status int
	text   string
}

func (r refusal) Error() string { return r.text }

func (r refusal) Is(target error) bool {
	return target == fault.ErrBad || target == ErrForbidden && r.status == http.StatusForbidden || target == ErrNotFound && r.status == http.StatusNotFound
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
	if response.StatusCode != http.StatusOK {
		_ = json.Unmarshal(answer, &problem) // A proxy's page holds none.
	}
	switch status = response.StatusCode; {
	case err != nil && status == http.StatusOK: // A refusal counts though it is cut, as a TLS port cuts its own.
		return status, c.outage(err)
	case status == http.StatusOK && response.Header.Get(OperationHeader) == name && json.Unmarshal(answer, reply) == nil:
		return status, nil
	case status == http.StatusTooManyRequests:
		return status, limitOf(response)
	case status >= http.StatusInternalServerError || status == http.StatusRequestTimeout:
		return status, c.outage(errors.New(cmp.Or(problem.Error, response.Status)))
	case problem.Error != "":
		return status, refusal{status, problem.Error}
	case status == http.StatusRequestEntityTooLarge: // As a refusal, a kept upload holds up no other.
		return status, refusal{status, fmt.Sprintf("a proxy in front of %s refused a request of %d KiB; raise its limit to %d MiB", c.server, len(body)>>10+1, MaxBodyBytes>>20)}
	}
	return status, fault.Errorf("%s answered %q, and not as qa-orch does; check QA_ORCHESTRATOR_SERVER, and any proxy", c.server, response.Status)
}

// flush sends the kept uploads of a project, or of all, in order. One that the server will never take is set aside.
func (c *Client) flush(ctx context.Context, project string) error {
	c.spool.mu.Lock()
	defer c.spool.mu.Unlock()
	for path, about := range c.spool.kept(project) {
		body, err := os.ReadFile(path)
		if err != nil {
			continue // Another process has sent it.
		}
		err = c.send(ctx, about, body, new(json.RawMessage))
		switch refused, isRefused := errors.AsType[refusal](err); {
		case err == nil:
			_ = os.Remove(path) // If it stays, sending it again changes nothing.
		case !isRefused || refused.status == http.StatusUnauthorized:
			return err
		case refused.status == http.StatusForbidden && !c.hasRole(ctx, body): // Another token may send it.
		case refused.status == http.StatusRequestEntityTooLarge: // The limit may be raised.
			c.notify(fmt.Sprintf("the upload %s stays kept: %v", path, err))
		case os.Rename(path, path+".refused") == nil:
			c.notify(fmt.Sprintf("the server refused the kept upload %s.refused: %v", path, err))
		}
	}
	return nil
}

// Check tries the server, the token and its role in a project, if one is named. It sends no kept upload, and counts them.
func (c *Client) Check(ctx context.Context, project string) (role Role, kept int, err error) {
	for range c.spool.kept("") {
		kept++
	}
	question, _ := json.Marshal(testhistory.Scope{Project: project})
	return c.role(), kept, c.send(ctx, ListProjects.about, question, new(Projects))
}

// hasRole says whether the token has a role in a request's project.
func (c *Client) hasRole(ctx context.Context, request []byte) bool {
	var scope testhistory.Scope
	_ = json.Unmarshal(request, &scope) // The server has just read it.
	_, _, err := c.Check(ctx, scope.Project)
	return err == nil
}

package team

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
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

// OperationHeader is on every answer of the server's own: it names the operation that was done, or says [NoOperation].
// Without it, any service's 200 would pass for a receipt, and a proxy's refusal for the server's.
const (
	OperationHeader = "Qa-Orch-Operation"
	NoOperation     = "none"
)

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
	if upload, isRun := request.(*testhistory.Upload); isRun && err == nil && c.local.Outdates(ctx, *upload) {
		if _, err := c.local.importRun(ctx, *upload); err != nil {
			c.notify("this run is on the server, but missing from the local data of its commit: " + err.Error())
		}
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
		} else if list, isList := reply.(interface{ IsEmpty() bool }); isList && list.IsEmpty() {
			return fmt.Errorf("%w, and the local data has no answer", err)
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

// IsKnown says whether the server knows the token. It fails where the server does not say.
func (c *Client) IsKnown(ctx context.Context) (bool, error) {
	_, _, err := c.Check(ctx, "")
	if refused, _ := errors.AsType[refusal](err); refused.status == http.StatusUnauthorized {
		return false, nil
	}
	return err == nil, err
}

// hasRole says whether the token has a role in a request's project.
func (c *Client) hasRole(ctx context.Context, request []byte) bool {
	var scope testhistory.Scope
	_ = json.Unmarshal(request, &scope) // The server has just read it.
	_, _, err := c.Check(ctx, scope.Project)
	return err == nil
}

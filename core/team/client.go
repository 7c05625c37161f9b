package team

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/testhistory"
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
	c.spool.dir = spoolFolder(settings.DataDir, c.server, c.role())
	c.local = &records{testhistory.NewService(local), &journal{Store: local}}
	return c
}

// role is what the token says of itself.
func (c *Client) role() Role {
	role, _, _ := strings.Cut(strings.TrimPrefix(c.token, TokenPrefix), "_")
	return Role(role)
}

// ProjectPage is the address of the page that shows this client's uploads for an origin, or "" where it makes none.
func (c *Client) ProjectPage(origin string) string {
	if c == nil || c.role() == Viewer || c.check() != nil {
		return ""
	}
	return c.server + "/p/" + strings.TrimSuffix(string(store.ProjectNamed(ProjectName(origin))), "/")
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
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	if err = c.flush(ctx, request.Where().Project); err == nil {
		err = c.send(ctx, op.About(), body, reply)
	}
	if upload, isRun := request.(*testhistory.Upload); isRun && err == nil && c.local.Outdates(ctx, *upload) {
		if _, err := c.local.importRun(ctx, *upload); err != nil {
			c.notify("this run is on the server, but missing from the local data of its commit: " + err.Error())
		}
	}
	if err == nil || ctx.Err() != nil {
		return err
	}
	return c.fallBack(ctx, op, request, reply, err)
}

// fallBack keeps an upload that failed with err, and answers from local data, as far as the operation allows.
func (c *Client) fallBack(ctx context.Context, op Operation, request Request, reply any, err error) error {
	about := op.About()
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

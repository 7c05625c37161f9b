package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/git"
)

const (
	rootsKey = "roots"
	// rootsLimit is how long a host has to list its roots.
	rootsLimit = 5 * time.Second
)

// rootsCall is what one tool call knows of the host's roots, which are the folders that it has open.
type rootsCall struct {
	asked, wanted bool
	listed        []mcp.Root
}

type rootsCallKey struct{}

// withRoots asks the host for its roots where a tool wants them, and calls the tool again.
// They are asked for each time, as one server may outlive a workspace.
func withRoots(next server.ToolHandlerFunc) server.ToolHandlerFunc {
	return func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		call := &rootsCall{asked: request.Params.RequestState == rootsKey}
		if answer := server.RootsResponse(request.Params.InputResponses, rootsKey); answer != nil {
			call.asked, call.listed = true, answer.Roots
		}
		result, err := next(context.WithValue(ctx, rootsCallKey{}, call), request)
		if call.wanted {
			return server.NewInputRequestBuilder(rootsKey).Roots(rootsKey).ToolResult(), nil
		}
		return result, err
	}
}

// repository is the folder that a call means: the one that it names, or the server's. A server that
// was started outside any project, as Cursor's is, takes the host's root for its current folder.
func (o Options) repository(ctx context.Context, named string) (string, error) {
	call, _ := ctx.Value(rootsCallKey{}).(*rootsCall)
	if o.Repository != "" || filepath.IsAbs(named) || call == nil || !hasRoots(ctx) || startedInProject() {
		return cmp.Or(named, o.Repository), nil
	}
	if call.wanted = !call.asked; call.wanted {
		return "", errors.New("the host's roots are needed")
	}
	var folders, repositories, tops []string
	for _, root := range call.listed {
		folder := localPath(root.URI)
		if folder == "" {
			continue
		}
		folders = append(folders, filepath.Join(folder, named))
		if repo, err := git.Open(ctx, filepath.Join(folder, named)); err == nil && !slices.Contains(tops, repo.WorkTree) {
			repositories, tops = append(repositories, filepath.Join(folder, named)), append(tops, repo.WorkTree)
		}
	}
	if len(repositories) > 1 {
		return "", fault.Errorf("the workspace holds several repositories; set `repository` to one of %q", repositories)
	}
	return cmp.Or(slices.Concat(repositories, folders, []string{named})...), nil
}

func hasRoots(ctx context.Context) bool {
	if info := server.RequestProtocolInfoFromContext(ctx); info != nil && info.ClientCapabilities != nil {
		return info.ClientCapabilities.Roots != nil
	}
	session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo)
	return ok && session.GetClientCapabilities().Roots != nil
}

// startedInProject does not count a home folder that is a repository, of dotfiles.
var startedInProject = sync.OnceValue(func() bool {
	repo, err := git.Open(context.Background(), ".")
	home, _ := os.UserHomeDir()
	home, _ = filepath.EvalSymlinks(home)
	return err == nil && filepath.Clean(repo.WorkTree) != home
})

// localPath is the folder of a file URI such as file:///c%3A/src, or of a plain path, which some hosts send. It is "" for any other.
func localPath(uri string) string {
	path := uri
	if address, err := url.Parse(uri); err == nil && address.Scheme == "file" {
		if path = address.Path; address.Host != "" && !strings.EqualFold(address.Host, "localhost") {
			path = "//" + address.Host + path
		}
	}
	if drive := strings.TrimPrefix(path, "/"); strings.HasSuffix(filepath.VolumeName(drive), ":") {
		path = drive
	}
	if !filepath.IsAbs(path) {
		return ""
	}
	return filepath.Clean(path)
}

// rootsAsker sends roots/list to a host whose protocol is older than 2026-07-28, in which the server makes requests of its own.
type rootsAsker struct {
	send    func(ctx context.Context, message any) error
	sent    atomic.Int64
	waiting sync.Map // A request's id to the chan mcp.ListRootsResult that takes its answer.
}

const rootsIDPrefix = "qa-orch-roots-"

// ListRoots gives no roots where the host fails to list them, so that the call goes on in the current folder.
func (a *rootsAsker) ListRoots(ctx context.Context, request mcp.ListRootsRequest) (*mcp.ListRootsResult, error) {
	id, answer := fmt.Sprint(rootsIDPrefix, a.sent.Add(1)), make(chan mcp.ListRootsResult, 1)
	a.waiting.Store(id, answer)
	defer a.waiting.Delete(id)
	err := a.send(ctx, struct {
		Version string `json:"jsonrpc"`
		ID      string `json:"id"`
		Method  string `json:"method"`
	}{mcp.JSONRPC_VERSION, id, request.Method})
	var result mcp.ListRootsResult
	select {
	case result = <-answer:
	case <-time.After(rootsLimit):
	case <-ctx.Done():
	}
	return &result, err
}

// takes hands a message to the request that it answers, and says whether it was such an answer.
func (a *rootsAsker) takes(message []byte) bool {
	var response struct {
		ID, Method string
		Result     mcp.ListRootsResult
	}
	if a.sent.Load() == 0 {
		return false
	}
	_ = json.Unmarshal(message, &response) // Other messages have other shapes.
	if answer, found := a.waiting.LoadAndDelete(response.ID); found {
		answer.(chan mcp.ListRootsResult) <- response.Result
	}
	return response.Method == "" && strings.HasPrefix(response.ID, rootsIDPrefix)
}

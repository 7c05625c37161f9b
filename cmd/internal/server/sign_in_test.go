package server_test

import (
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/qa-orch/qa-orch/cmd/internal/server/access"
	"github.com/qa-orch/qa-orch/core/store/badger"
	"github.com/qa-orch/qa-orch/core/team"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestAGrantThatTakesNothingAwayIsRefused(t *testing.T) {
	t.Parallel()
	ctx, db := t.Context(), badger.OpenResident(t.TempDir())
	defer db.Close()
	registry, shop := access.Registry{Store: db}, []string{"github.com/acme/shop"}
	must(registry.SignInWithAccount(ctx, "https://git.example.com", "7", "ana"))
	must(registry.Grant(ctx, "ana", team.Writer, nil))
	must(registry.Grant(ctx, "ana", team.Admin, shop))
	for _, role := range []team.Role{"none", team.Viewer} {
		_, err := registry.Grant(ctx, "ana", role, shop)
		contains(t, fmt.Sprint(err), "is writer in every project")
	}
	contains(t, must(registry.Grant(ctx, "ana", team.Writer, shop)).Roles(), "writer in github.com/acme/shop")
	must(registry.Grant(ctx, "ana", "none", nil))
	must(registry.Grant(ctx, "ana", team.Viewer, shop))
	_, err := registry.Grant(ctx, "ana", "none", []string{"acme/shop"})
	contains(t, fmt.Sprint(err), `no role in "acme/shop" to take away`)
	contains(t, must(registry.Grant(ctx, "ana", "none", shop)).Roles(), "no role")
}

func TestAGrantTellsWhatItReplaced(t *testing.T) {
	t.Parallel()
	dataDir := t.TempDir()
	db := badger.Open(filepath.Join(dataDir, "server"))
	must(access.Registry{Store: db}.SignInWithAccount(t.Context(), "https://git.example.com", "7", "ana"))
	must(0, db.Close())
	operator := newMachine(t, t.TempDir(), "QA_ORCHESTRATOR_DATA_DIR="+dataDir)
	operator.run(0, "account", "grant", "ana", "--role", "writer", "--project", shop)
	contains(t, operator.run(0, "account", "grant", "ana", "--role", "none").stdout, "ana: no role.", "Before: writer in "+shop)
}

func TestEachTabKeepsItsAttemptToSignIn(t *testing.T) {
	t.Parallel()
	var exchanged atomic.Bool
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/token" {
			exchanged.Store(true)
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"issuer": "http://%s", "authorization_endpoint": "http://%[1]s/ask", "token_endpoint": "http://%[1]s/token"}`, r.Host)
	}))
	defer provider.Close()
	address := testkit.FreeAddress(t)
	serveAt(t, address, []string{"--url", "http://" + address, "--oidc-issuer", provider.URL, "--oidc-client-id", "x"})
	browser := &http.Client{Jar: must(cookiejar.New(nil))}
	visit := func(page string) *url.URL {
		response, err := browser.Get(page)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		return response.Request.URL
	}
	start := "http://" + strings.Replace(address, "127.0.0.1", "localhost", 1) + "/oidc/start"
	tabs := []*url.URL{visit(start), visit(start)}
	for i, want := range []bool{true, true, false} {
		visit("http://" + address + "/oidc/callback?code=c&state=" + tabs[i%2].Query().Get("state"))
		if got := exchanged.Swap(false); got != want {
			t.Errorf("answer %d: its code was exchanged: %v, want %v", i, got, want)
		}
	}
}

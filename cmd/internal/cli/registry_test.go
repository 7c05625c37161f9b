package cli

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// TestRegistry runs the transcripts in testdata/registry against a real registry, with the real oras and cosign.
func TestRegistry(t *testing.T) {
	oras, cosign := testkit.Tool(t, "oras"), testkit.Tool(t, "cosign")
	outside := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("a request was meant for %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(outside.Close)
	runScripts(t, "registry", "REGISTRY="+startRegistry(t), "ORAS="+oras, "COSIGN="+cosign, "HTTPS_PROXY="+outside.URL, "HTTP_PROXY="+outside.URL)
}

// startRegistry has the one user ana, whose password is made-up.
func startRegistry(t *testing.T) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address, dir := listener.Addr().String(), t.TempDir()
	listener.Close()
	users, settings := filepath.Join(dir, "users"), filepath.Join(dir, "config.yml")
	testkit.WriteFile(t, users, "ana:$2y$04$abcdefghijklmnopqrstuuaOebDsIyR7dGCgwMAw9UmIvs23izEga\n")
	testkit.WriteFile(t, settings, fmt.Sprintf("version: 0.1\nstorage: {filesystem: {rootdirectory: %q}}\nhttp: {addr: %q}\nauth: {htpasswd: {realm: test, path: %q}}\n", dir, address, users))
	server := exec.CommandContext(t.Context(), testkit.Tool(t, "docker-registry"), "serve", settings)
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	for range 600 {
		if connection, err := net.Dial("tcp", address); err == nil {
			connection.Close()
			return address
		}
		time.Sleep(50 * time.Millisecond)
	}
	t.Fatal("the registry did not start")
	return ""
}

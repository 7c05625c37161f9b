package registry

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAMalformedLoginIsNotRepeated(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	host, dir := server.Listener.Addr().String(), t.TempDir()
	t.Setenv("DOCKER_CONFIG", dir)
	config := fmt.Appendf(nil, `{"auths": {%q: {"auth": %q}}}`, host, base64.StdEncoding.EncodeToString([]byte("made-up-token")))
	if err := os.WriteFile(filepath.Join(dir, "config.json"), config, 0o600); err != nil {
		t.Fatal(err)
	}
	artifact, err := Open(Scheme+host+"/team:1", true)
	if err != nil {
		t.Fatal(err)
	}
	_, err = artifact.Tags(t.Context())
	if said := fmt.Sprint(err); strings.Contains(said, "made-up") || !strings.Contains(said, "no readable login") {
		t.Errorf("got %v", err)
	}
}

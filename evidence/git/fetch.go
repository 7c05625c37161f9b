package git

import (
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Remote is where a repository can be fetched over HTTP.
type Remote struct {
	// Home is the address under which Token is sent. Repository is the path below it.
	Home, Repository string
	Token            string
}

// Fetch brings what this clone lacks to compare two commits from their merge base. It moves no ref and touches no file.
// It asks the remote origin, and failing that the server. The token goes only to the server.
func (r *Repo) Fetch(ctx context.Context, server Remote, a, b string) (err error) {
	if !IsID(a) || !IsID(b) {
		return fmt.Errorf("%.70q and %.70q are not both commit ids", a, b)
	}
	ready := func() bool {
		if !r.git.Has(ctx, a) || !r.git.Has(ctx, b) {
			return false
		}
		_, err := r.MergeBase(ctx, a, b)
		return err == nil || !r.Shallow
	}
	for _, depth := range r.depths(ctx) {
		if ready() {
			return nil
		}
		for _, source := range []string{"origin", server.Home + "/" + server.Repository + ".git"} {
			_, err = r.online(server).output(ctx, slices.Concat([]string{
				"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc",
			}, depth, []string{source, a, b})...)
			if err == nil {
				break
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// depths are the flags of each try. The first is no shallower than the clone is, so that none of its history is cut off.
func (r *Repo) depths(ctx context.Context) [][]string {
	if !r.Shallow {
		return [][]string{nil}
	}
	count, _ := r.git.output(ctx, "rev-list", "--count", "--all")
	held, _ := strconv.Atoi(count)
	depth := func(n int) []string { return []string{"--depth=" + strconv.Itoa(n)} }
	return [][]string{depth(held + 50), depth(held + 1000), depth(1<<31 - 1)}
}

// online runs git with the user's means of reaching a remote, and with the token.
func (r *Repo) online(server Remote) runner {
	env := environment("GIT_CONFIG_", "GIT_SSH", "GIT_SSL_", "GIT_PROXY_", "GIT_HTTP_", "GIT_ASKPASS=", "GIT_EXEC_PATH=")
	env = slices.DeleteFunc(env, func(entry string) bool { return strings.HasPrefix(entry, "GIT_ALLOW_PROTOCOL=") })
	git := runner{r.git.dir, env}.with("GIT_DIR="+r.gitDir).withSettings("core.hooksPath", nullDevice, "protocol.version", "2")
	if server.Token == "" {
		return git
	}
	// The empty value drops the header that a CI checkout has left. Git would send ours along a redirect.
	scope := "http." + server.Home + "/."
	header := "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("oauth2:"+server.Token))
	return git.withSettings(scope+"extraHeader", "", scope+"extraHeader", header, scope+"followRedirects", "false")
}

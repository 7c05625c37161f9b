package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/qa-orch/qa-orch/core"
	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/install"
	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/core/proof"
	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/store/badger"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/sdk/report"
)

type installation struct {
	*core.Service
	dir string
}

// Checks lists what can be checked from here, for the repository at dir. Executors are the caller's to add.
func Checks(service *core.Service, dir string) []Check {
	in := installation{service, dir}
	checks := []Check{
		{"git", checkGit}, {"repository", in.repository}, {"store", in.store}, {"policy", in.policy},
		{"sandbox", in.sandbox}, {"profiles", in.profiles}, {"mcp", handshake}, {"hosts", in.hosts},
	}
	if service.Team != nil || service.Settings.Token != "" {
		checks = append(checks, Check{"server", in.server})
	}
	return checks
}

func (in installation) server(ctx context.Context) (string, error) {
	if in.Team == nil {
		return "", warnf("QA_ORCHESTRATOR_TOKEN is set, but QA_ORCHESTRATOR_SERVER is not, so nothing is shared; set it to the server's URL")
	}
	origin, _, _ := evidence.Checkout(ctx, in.dir) // Outside a repository, only the token is tried.
	project := store.ProjectName(origin)
	role, kept, err := in.Team.Check(ctx, project)
	if err != nil {
		return "", err
	}
	found := fmt.Sprintf("%s takes this %s's token", in.Settings.Server, role)
	if project != "" {
		found += " for " + project
	}
	if kept > 0 {
		return "", warnf("%s, and has yet to get %s; run 'qa-orch reviews list' to send what was kept", found, terminal.Count(kept, "upload"))
	}
	return found, nil
}

func checkGit(ctx context.Context) (string, error) {
	version, err := git.Version(ctx)
	return "version " + version, err
}

func (in installation) repository(ctx context.Context) (string, error) {
	repo, err := git.Open(ctx, in.dir)
	if errors.Is(err, git.ErrNoRepository) && in.dir == "" {
		return "none here; run doctor inside one to check it too", nil
	}
	if err != nil {
		return "", err
	}
	if repo.WorkTree != "" {
		if err := in.requiredProfiles(repo.WorkTree); err != nil {
			return "", err
		}
	}
	name := cmp.Or(repo.WorkTree, repo.CommonDir)
	if repo.Shallow {
		return "", warnf("%s is a shallow clone, which may lack a review's merge base; run 'git fetch --unshallow'", name)
	}
	return name, nil
}

// requiredProfiles reads the working tree's settings, so that a mistake shows before it is committed.
func (in installation) requiredProfiles(workTree string) error {
	settings, err := config.ReadRepository(workTree)
	if err != nil || len(settings.Profiles) == 0 {
		return err
	}
	_, _, err = in.Catalog.For(settings.Profiles)
	return err
}

func (in installation) store(ctx context.Context) (string, error) {
	key := store.NoProject.Key("doctor/probe")
	if err := in.Store.Update(ctx, func(tx *store.Tx) error { return tx.Set(key, nil) }); err != nil {
		return "", err
	}
	read := func(tx *store.Tx) error { _, err := tx.Get(key); return err }
	if err := cmp.Or(in.Store.Verify(ctx), in.Store.View(ctx, read)); err != nil {
		return "", err
	}
	dir := in.Settings.DataDir
	if info, err := os.Stat(dir); err == nil && info.Mode().Perm()&0o022 != 0 && runtime.GOOS != "windows" {
		return "", warnf("other users can write to %s; run chmod 700 on it", dir)
	}
	return fmt.Sprintf("wrote and read format %d in %s", badger.Format, dir), nil
}

func (in installation) policy(context.Context) (string, error) {
	policy, err := config.LoadPolicy(in.Settings.PolicyPath)
	return policy.Mode, err
}

func (in installation) sandbox(ctx context.Context) (string, error) {
	builtIn, err := in.Catalog.Pinned(nil)
	if err == nil {
		err = callEach(ctx, builtIn, builtIn.Profiles())
	}
	if err != nil {
		return "", fmt.Errorf("%w\nDelete %s, which holds only what can be made again, and try again", err, in.Settings.CacheDir)
	}
	found := "ran " + terminal.Count(len(builtIn.Profiles()), "built-in profile")
	if site, err := proof.NewSite(ctx, in.Settings, in.dir, proof.Limits{}); site == nil {
		found += "\nproofs cannot run yet: " + err.Error()
	}
	return found, nil
}

func (in installation) profiles(ctx context.Context) (string, error) {
	set, err := in.Catalog.Current()
	if err != nil {
		return "", err
	}
	installed := slices.DeleteFunc(slices.Clone(set.Profiles()), func(p catalog.Profile) bool { return p.BuiltIn })
	if err := callEach(ctx, set, installed); err != nil {
		return "", fmt.Errorf("%w\nInstall the profile again, or take it out with 'qa-orch profile remove'", err)
	}
	if len(installed) == 0 {
		return "none installed", nil
	}
	return "ran " + terminal.Count(len(installed), "installed profile"), nil
}

// callEach has each profile's module judge an empty report. Any verdict shows that the module runs.
func callEach(ctx context.Context, set *catalog.Set, profiles []catalog.Profile) error {
	for _, p := range profiles {
		if _, err := set.Validate(ctx, p.ID, report.Report{Profile: p.ID, Scope: "A trial."}, nil, nil); err != nil {
			return err
		}
	}
	return nil
}

// handshake starts this program as a host would, and lists its tools.
func handshake(ctx context.Context) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	failed := func(err error) (string, error) {
		return "", fmt.Errorf("the server did not answer: %w; run '%s mcp' to see what it prints", err, self)
	}
	server, err := client.NewStdioMCPClient(self, nil, "mcp")
	if err != nil {
		return failed(err)
	}
	defer server.Close()
	hello, err := server.Initialize(ctx, mcp.InitializeRequest{Params: mcp.InitializeParams{
		ProtocolVersion: mcp.LATEST_PROTOCOL_VERSION, ClientInfo: mcp.Implementation{Name: "qa-orch doctor", Version: "1"},
	}})
	if err != nil {
		return failed(err)
	}
	list, err := server.ListTools(ctx, mcp.ListToolsRequest{})
	if err != nil {
		return failed(err)
	}
	return fmt.Sprintf("%s lists %s over protocol %s", hello.ServerInfo.Name, terminal.Count(len(list.Tools), "tool"), hello.ProtocolVersion), nil
}

func (in installation) hosts(context.Context) (string, error) {
	var names []string
	for _, found := range install.Registered(in.dir) {
		if _, err := exec.LookPath(found.Server.Command); err != nil {
			return "", warnf("%s starts %q, which is not there; run 'qa-orch mcp install %s --scope %s'",
				found.Host, found.Server.Command, found.Host, found.Scope)
		}
		names = append(names, found.Host)
	}
	if len(names) == 0 {
		return "none; to review from a coding agent, run 'qa-orch mcp install HOST'", nil
	}
	return "registered with " + strings.Join(slices.Compact(names), ", "), nil
}

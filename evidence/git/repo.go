package git

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// ErrNoRepository matches the error of opening a folder that no repository holds.
var ErrNoRepository = errors.New("not in a git repository")

// Repo is a user's repository, seen from one of its work trees. It is safe for concurrent use.
type Repo struct {
	// WorkTree is the top folder, or "" for a bare repository.
	WorkTree string
	// Prefix is the opened folder's path below WorkTree, ending in a slash unless empty.
	Prefix string
	// CommonDir is the git folder that all of the repository's work trees share.
	CommonDir string
	Shallow   bool
	Store     Store

	git      runner
	gitDir   string
	settings map[string]string
}

// Open finds the repository that holds dir. GIT_DIR and its kin, which git sets for a hook,
// describe the current folder, so they count only where dir is that folder.
func Open(ctx context.Context, dir string) (*Repo, error) {
	dir, err := realFolder(dir)
	if err != nil {
		return nil, err
	}
	keep := []string{"GIT_CONFIG_", "GIT_CEILING_DIRECTORIES=", "GIT_DISCOVERY_ACROSS_FILESYSTEM="}
	repo := &Repo{git: runner{dir, environment(keep...)}}
	finder := repo.git
	if current, _ := realFolder("."); current == dir {
		finder.env = environment(append(keep, "GIT_DIR=", "GIT_WORK_TREE=", "GIT_COMMON_DIR=",
			"GIT_OBJECT_DIRECTORY=", "GIT_ALTERNATE_OBJECT_DIRECTORIES=")...)
	}
	var reading errgroup.Group
	reading.Go(func() error { return repo.readSettings(ctx, finder) })
	if err := cmp.Or(repo.locate(ctx, finder), reading.Wait()); err != nil {
		return nil, err
	}
	repo.git = repo.git.with("GIT_DIR="+repo.gitDir, "GIT_OBJECT_DIRECTORY="+repo.Store.Dirs[0], alternates(repo.Store.Dirs[1:]))
	if repo.WorkTree != "" {
		repo.git = runner{repo.WorkTree, repo.git.env}.with("GIT_WORK_TREE=" + repo.WorkTree)
	}
	// While it commits, git points its hooks at the index that is about to be committed.
	if index := os.Getenv("GIT_INDEX_FILE"); index != "" {
		if folder, _ := realFolder(filepath.Dir(index)); folder == repo.gitDir {
			repo.git = repo.git.with("GIT_INDEX_FILE=" + filepath.Join(folder, filepath.Base(index)))
		}
	}
	return repo, nil
}

func realFolder(dir string) (string, error) {
	resolved, err := filepath.Abs(dir)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if info, statErr := os.Stat(resolved); err != nil || statErr != nil || !info.IsDir() {
		return "", fault.Errorf("%s is not a folder; give a folder inside a git repository", dir)
	}
	return resolved, nil
}

func (r *Repo) locate(ctx context.Context, finder runner) error {
	output, err := finder.feed(ctx, "", "rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir",
		"--git-path", "objects", "--show-object-format", "--is-shallow-repository", "--show-prefix", "--show-cdup")
	if f, failed := errors.AsType[*failure](err); failed && strings.Contains(f.stderr, "not a git repository") {
		return fault.Errorf("%s is %w; run inside one, or name one with -C or repository", finder.dir, ErrNoRepository)
	} else if failed {
		return fault.Errorf("cannot open the repository at %s: %s", finder.dir, f.stderr)
	} else if err != nil {
		return err
	}
	lines := strings.Split(strings.TrimSuffix(output, "\n"), "\n")
	if len(lines) < 6 || strings.HasPrefix(lines[0], "--") {
		return errTooOld
	}
	r.gitDir, r.CommonDir = filepath.Clean(lines[0]), filepath.Clean(lines[1])
	r.Store = Store{Format: lines[3], Dirs: []string{filepath.Clean(lines[2])}}
	r.Shallow, r.Prefix = lines[4] == "true", lines[5]
	if len(lines) > 6 { // Without a work tree, --show-cdup prints no line.
		if r.WorkTree = filepath.Clean(lines[6]); !filepath.IsAbs(r.WorkTree) {
			r.WorkTree = filepath.Join(finder.dir, r.WorkTree)
		}
	}
	for _, entry := range finder.env {
		if dirs, found := strings.CutPrefix(entry, alternatesVariable); found {
			r.Store.Dirs = append(r.Store.Dirs, filepath.SplitList(dirs)...)
		}
	}
	return nil
}

func (r *Repo) readSettings(ctx context.Context, finder runner) error {
	output, err := finder.output(ctx, "config", "-z", "--get-regexp",
		`^(remote\.origin\.url|core\.(autocrlf|eol|filemode|symlinks)|filter\..*)$`)
	if err != nil && !foundNothing(err) {
		return err
	}
	r.settings = map[string]string{}
	for _, record := range records(output) {
		key, value, hasValue := strings.Cut(record, "\n")
		if !hasValue {
			value = "true"
		}
		r.settings[key] = value
	}
	return nil
}

// MainFolder is the repository's first work tree, also from a linked one, or else its git folder.
func (r *Repo) MainFolder() string {
	switch {
	case r.gitDir == r.CommonDir && r.WorkTree != "":
		return r.WorkTree
	case r.gitDir != r.CommonDir && filepath.Base(r.CommonDir) == ".git":
		return filepath.Dir(r.CommonDir)
	}
	return r.CommonDir
}

// Origin is the URL of the remote "origin" without credentials, or "" where there is none.
func (r *Repo) Origin() string { return WithoutCredentials(r.settings["remote.origin.url"]) }

// WithoutCredentials drops the password or token that a remote's address may carry.
func WithoutCredentials(address string) string {
	scheme, rest, isURL := strings.Cut(address, "://")
	if !isURL {
		if user, host, found := strings.Cut(address, "@"); found && strings.Contains(user, ":") && strings.Contains(host, ":") {
			return host
		}
		return address
	}
	// A password may hold any character, so an address that does not parse is cut at its last @.
	if parsed, err := url.Parse(address); err != nil || parsed.User != nil {
		if at := strings.LastIndexByte(rest, '@'); at >= 0 && (scheme != "ssh" || strings.Contains(rest[:at], ":")) {
			rest = rest[at+1:]
		}
	}
	rest, _, _ = strings.Cut(rest, "?")
	return scheme + "://" + rest
}

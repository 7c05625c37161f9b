package proof

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/proof/internal/sandbox"
)

// toolchain is what a runner needs from the host. To find it, no program or setting of the repository's is ever run.
type toolchain struct {
	// program starts the runner.
	program []string
	mounts  []sandbox.Mount
	env     []string
	// bin are the folders of its programs.
	bin []string
}

func (t toolchain) environment(l *Lab) []string {
	env := append(strings.Fields("HOME=/tmp TMPDIR=/tmp USER=proof LANG=C.UTF-8 CI=true NO_COLOR=1"), t.env...)
	if l.sandbox.Isolated() {
		return env
	}
	return append(env, "PATH="+strings.Join(append(t.bin, "/usr/local/bin", "/usr/bin", "/bin"), ":"))
}

// show lets a run read a folder or file of the host's in its own place.
func (t *toolchain) show(name string, isToolchain bool) {
	if _, err := os.Stat(name); err == nil {
		t.mounts = append(t.mounts, sandbox.Mount{Host: name, Inside: name, Toolchain: isToolchain})
	}
}

// showInstallation shows the programs and libraries below a prefix. Its other folders may be the user's own, as in ~/.local.
func (t *toolchain) showInstallation(prefix string) {
	if home, _ := os.UserHomeDir(); prefix == home || prefix == "/" || prefix == "/usr" || strings.HasPrefix(prefix, "/usr/") {
		return
	}
	for part := range strings.FieldsSeq("bin lib lib64 libexec include conf share/zoneinfo pyvenv.cfg") {
		t.show(filepath.Join(prefix, part), true)
	}
}

// find looks a program up on the user's PATH, shows its installation, and returns its real path.
func (t *toolchain) find(l *Lab, name string) (string, error) {
	if l.sandbox.Isolated() {
		return name, nil
	}
	found, err := exec.LookPath(name)
	if err == nil {
		found, err = filepath.EvalSymlinks(found)
	}
	if err != nil {
		return "", fmt.Errorf("%s is not on the PATH", name)
	}
	t.showInstallation(filepath.Dir(filepath.Dir(found)))
	if !strings.HasPrefix(found, "/usr/") {
		t.show(found, true)
	}
	t.bin = append(t.bin, filepath.Dir(found))
	return found, nil
}

func (l *Lab) goToolchain(ctx context.Context) (toolchain, error) {
	return l.goTools.Get(func() (toolchain, error) {
		t := toolchain{program: []string{"go", "test"}, env: []string{"GOCACHE=" + cacheDir + "/go", "GOPROXY=off", "GOFLAGS=-buildvcs=false -vet=off"}}
		// In a folder with no go.mod, the go command neither reads the repository nor fetches another version of itself.
		cmd := exec.CommandContext(ctx, "go", "env", "GOROOT", "GOMODCACHE")
		cmd.Dir, cmd.Env = "/", append(os.Environ(), "GOTOOLCHAIN=local")
		output, err := cmd.Output()
		if err != nil && !l.sandbox.Isolated() {
			return t, fmt.Errorf("go is not on the PATH, or does not run: %w", err)
		}
		if root, modules, found := strings.Cut(strings.TrimSpace(string(output)), "\n"); found {
			t.show(root, true)
			t.show(modules, false)
			// The clones of private modules may have a password in their addresses.
			t.mounts = append(t.mounts, sandbox.Mount{Inside: filepath.Join(modules, "cache", "vcs")})
			t.env, t.bin = append(t.env, "GOMODCACHE="+modules), []string{filepath.Join(root, "bin")}
		}
		return t, nil
	})
}

// pythonToolchain takes the project's own environment, or else the one that the user's pytest or python3 belongs to.
func (l *Lab) pythonToolchain(dir string) (t toolchain, err error) {
	// The copy comes before any installed version of the project.
	t.env = []string{"PYTHONDONTWRITEBYTECODE=1", "PYTHONPATH=" + l.inside(path.Join(dir, "src")) + ":" + l.inside(dir)}
	python := "python3"
	if !l.sandbox.Isolated() {
		if python, err = l.findPython(dir); err != nil {
			return t, err
		}
		prefix := filepath.Dir(filepath.Dir(python))
		t.showInstallation(prefix)
		t.bin = append(t.bin, filepath.Dir(python))
		// A virtual environment's interpreter is a link, perhaps through others, to the real installation.
		for link := python; filepath.IsAbs(link) && len(t.mounts) < 64; link, _ = os.Readlink(link) {
			t.showInstallation(filepath.Dir(filepath.Dir(link)))
		}
		if real, err := filepath.EvalSymlinks(python); err == nil {
			t.showInstallation(filepath.Dir(filepath.Dir(real)))
		}
	}
	t.program = []string{python, "-m", "pytest"}
	return t, nil
}

func (l *Lab) findPython(dir string) (string, error) {
	var prefixes []string
	for _, folder := range upwards(dir) {
		for _, name := range []string{".venv", "venv", "env"} {
			// One that a commit holds is its author's, and could lead anywhere.
			if name = path.Join(folder, name); l.isFree(name) {
				prefixes = append(prefixes, l.inside(name))
			}
		}
	}
	prefixes = append(prefixes, os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX"))
	for _, name := range []string{"pytest", "python3"} {
		if found, err := exec.LookPath(name); err == nil {
			real, _ := filepath.EvalSymlinks(found)
			prefixes = append(prefixes, filepath.Dir(filepath.Dir(found)), filepath.Dir(filepath.Dir(real)), behindShim(name, found))
		}
	}
	for _, prefix := range prefixes {
		installed, _ := filepath.Glob(filepath.Join(prefix, "lib", "python3*", "*-packages", "pytest"))
		settings, _ := os.ReadFile(filepath.Join(prefix, "pyvenv.cfg"))
		hasPytest := len(installed) > 0 || strings.Contains(string(settings), "include-system-site-packages = true")
		if _, err := os.Stat(filepath.Join(prefix, "bin", "python3")); err == nil && filepath.IsAbs(prefix) && hasPytest {
			return filepath.Join(prefix, "bin", "python3"), nil
		}
	}
	return "", errors.New("no Python environment has pytest; make one in .venv, or activate yours")
}

// behindShim returns the installation that a version manager's shim of Python leads to.
func behindShim(name, program string) string {
	if name != "python3" || filepath.Base(filepath.Dir(program)) != "shims" {
		return ""
	}
	cmd := exec.Command(program, "-I", "-c", "import sys; print(sys.prefix)")
	cmd.Dir = "/"
	prefix, _ := cmd.Output() // One that does not run leads nowhere.
	return strings.TrimSpace(string(prefix))
}

func (l *Lab) nodeToolchain(dir, runner string) (t toolchain, err error) {
	if _, err = t.find(l, "node"); err != nil {
		return t, err
	}
	if strings.Contains(l.read(path.Join(dir, "package.json")), "--experimental-vm-modules") {
		t.env = []string{"NODE_OPTIONS=--experimental-vm-modules"}
	}
	for _, modules := range l.shareNodeModules(dir, &t) {
		if _, err := os.Stat(filepath.Join(modules, ".bin", runner)); err == nil {
			t.program = []string{filepath.Join(modules, ".bin", runner)}
			return t, nil
		}
	}
	program, err := t.find(l, runner)
	if err != nil {
		return t, fmt.Errorf("%s is not installed; install the project's dependencies", runner)
	}
	if above, _, found := strings.Cut(program, "/node_modules/"); found {
		t.show(above+"/node_modules", true)
	}
	t.program = []string{program}
	return t, nil
}

// describedToolchain shows the program's installation, and the Node.js packages that a script may need.
func (l *Lab) describedToolchain(dir, program string) (t toolchain, err error) {
	if !strings.Contains(program, "/") {
		_, err = t.find(l, program)
	}
	if len(l.shareNodeModules(dir, &t)) > 0 {
		_, _ = t.find(l, "node") // The run says so if it is needed.
	}
	return t, err
}

// shareNodeModules gives the copy the packages that are installed in the work tree, and shows those above it.
// It returns the folders in which Node.js looks from dir, the nearest first.
func (l *Lab) shareNodeModules(dir string, t *toolchain) (folders []string) {
	projects := upwards(dir)
	for _, file := range l.files {
		if path.Base(file) == "package.json" && !slices.Contains(projects, path.Dir(file)) {
			projects = append(projects, path.Dir(file))
		}
	}
	for i, project := range projects {
		name := path.Join(project, "node_modules")
		// A link, which the work tree's commit may have brought, is followed only to a folder of the same kind.
		real, err := filepath.EvalSymlinks(l.inside(name))
		if err != nil || filepath.Base(real) != "node_modules" || !l.isFree(name) {
			continue
		}
		shelf := path.Join(name, ".installed", "node_modules")
		if l.copy.MkdirAll(shelf, 0o700) == nil && l.linkEach(real, name, l.inside(shelf)) == nil {
			t.mounts = append(t.mounts, sandbox.Mount{Host: real, Inside: l.inside(shelf)})
		}
		if i < len(upwards(dir)) {
			folders = append(folders, l.inside(name))
		}
	}
	for above := l.checkout; above != filepath.Dir(above); above = filepath.Dir(above) {
		modules := filepath.Join(filepath.Dir(above), "node_modules")
		if _, err := os.Stat(modules); err == nil {
			t.show(modules, false)
			folders = append(folders, modules)
		}
	}
	return folders
}

// linkEach fills a folder of the copy with links to the packages on a read-only shelf. Runners write
// their caches into node_modules, so that cannot be the shelf itself. A link is copied, and so leads into the copy.
func (l *Lab) linkEach(installed, folder, shelf string) error {
	entries, err := os.ReadDir(installed)
	for _, entry := range entries {
		name, link := entry.Name(), path.Join(folder, entry.Name())
		target, linkErr := os.Readlink(filepath.Join(installed, name))
		switch {
		case linkErr == nil:
			err = errors.Join(err, l.copy.Symlink(target, link))
		case entry.IsDir() && (name == ".bin" || name[0] == '@'):
			err = errors.Join(err, l.copy.Mkdir(link, 0o700), l.linkEach(filepath.Join(installed, name), link, filepath.Join(shelf, name)))
		case name != ".cache" && name != ".tmp" && !strings.HasPrefix(name, ".vite"):
			err = errors.Join(err, l.copy.Symlink(filepath.Join(shelf, name), link))
		}
	}
	return err
}

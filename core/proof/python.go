package proof

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
)

func (l *Lab) pytest(test review.ProofTest) *testRunner {
	dir := l.nearest(path.Dir(test.Path), "pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg", "setup.py", "requirements*.txt")
	return &testRunner{
		Runner: testreport.Pytest, lab: l, dir: dir, one: below(dir, test.Path),
		suite: func(files []string) []string { return below(dir, files...) },
		takes: func(file string) bool {
			return path.Ext(file) == ".py" && (strings.HasPrefix(path.Base(file), "test") || strings.HasSuffix(file, "_test.py"))
		},
		equip: func(context.Context) (toolchain, error) { return l.pythonToolchain(dir) },
	}
}

// pythonToolchain takes the project's own environment, or else the one that the user's pytest or python3 belongs to.
func (l *Lab) pythonToolchain(dir string) (t toolchain, err error) {
	// The copy comes before any installed version of the project.
	t.env = []string{"PYTHONDONTWRITEBYTECODE=1", "PYTHONPATH=" + l.inside(path.Join(dir, "src")) + ":" + l.inside(dir)}
	l.shareBuilt(dir, &t)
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
		if resolved, err := filepath.EvalSymlinks(python); err == nil {
			t.showInstallation(filepath.Dir(filepath.Dir(resolved)))
		}
	}
	t.program = []string{python, "-m", "pytest"}
	return t, nil
}

// shareBuilt shows what an editable install has built inside the work tree: extensions, a version file and entry points.
func (l *Lab) shareBuilt(dir string, t *toolchain) {
	folders := map[string]string{dir: "*.egg-info", path.Join(dir, "src"): "*.egg-info"}
	for _, file := range l.files {
		if path.Base(file) == "__init__.py" {
			folders[path.Dir(file)] += " *version.py *.so"
		}
	}
	for folder, patterns := range folders {
		for pattern := range strings.FieldsSeq(patterns) {
			built, _ := fs.Glob(os.DirFS(l.inside(folder)), pattern)
			for _, name := range built {
				t.mounts = append(t.mounts, l.untracked(path.Join(folder, name))...)
			}
		}
	}
}

func (l *Lab) findPython(dir string) (string, error) {
	for _, folder := range upwards(dir) {
		for _, name := range []string{".venv", "venv", "env"} {
			// One that a commit holds is its author's, and could lead anywhere.
			if name = path.Join(folder, name); l.isFree(name) && exists(l.inside(name+"/pyvenv.cfg")) {
				return l.inside(name + "/bin/python3"), nil
			}
		}
	}
	prefixes := []string{os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")}
	for _, name := range []string{"pytest", "python3"} {
		if found, err := exec.LookPath(name); err == nil {
			resolved, _ := filepath.EvalSymlinks(found)
			prefixes = append(prefixes, filepath.Dir(filepath.Dir(found)), filepath.Dir(filepath.Dir(resolved)), behindShim(name, found))
		}
	}
	for _, prefix := range prefixes {
		if filepath.IsAbs(prefix) && exists(prefix+"/bin/python3") && (exists(prefix+"/bin/pytest") || prefix == prefixes[0]) {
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

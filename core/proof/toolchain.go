package proof

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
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
	if exists(name) {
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

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

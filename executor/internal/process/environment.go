package process

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Environment is a list of NAME=VALUE, in which the last of a name counts.
type Environment []string

// Inherit returns a copy of env, or this process's environment where env is nil.
func Inherit(env []string) Environment {
	if env == nil {
		return os.Environ()
	}
	return slices.Clone(env)
}

// Get returns a variable's value, or "".
func (e Environment) Get(name string) string {
	for _, entry := range slices.Backward(e) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}

// SettingsDir is where a client keeps its settings: the folder that variable names, or else name in the user's home.
// With no home it is never looked for in the current folder, which may be the repository under review.
func (e Environment) SettingsDir(variable, name string) (string, error) {
	home := e.Get("HOME")
	if runtime.GOOS == "windows" {
		home = e.Get("USERPROFILE")
	}
	return filepath.Abs(cmp.Or(e.Get(variable), filepath.Join(cmp.Or(home, "/"), name)))
}

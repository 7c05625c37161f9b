package cli

import (
	"cmp"
	"runtime/debug"
	"strings"
)

// release is set by the linker in a release build.
var release string

// version is the release's number, or else the one that the go command derived from git.
func version() string {
	if info, known := debug.ReadBuildInfo(); release == "" && known && info.Main.Version != "(devel)" {
		return cmp.Or(strings.TrimPrefix(info.Main.Version, "v"), "devel")
	}
	return cmp.Or(release, "devel")
}

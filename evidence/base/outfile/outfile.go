// Package outfile writes the files that a user names.
package outfile

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// Replace puts all of the content at path, or none. A new file is private.
// It follows a link and refuses a device or a pipe, since a rename would destroy them.
func Replace(path string, content io.Reader) (err error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fault.Errorf("%s is not a file; name one", path)
	}
	target := path
	if _, absent := os.Lstat(path); absent == nil {
		target, err = filepath.EvalSymlinks(path)
	}
	if err == nil {
		_, err = os.Stat(filepath.Dir(target))
	}
	if err != nil {
		return fault.Errorf("cannot write %s: %w; check its folder", path, err)
	}
	if err := atomic.WriteFile(target, content); err != nil { // A full disk is no bad input.
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

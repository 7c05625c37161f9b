package catalog

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/qa-orch/qa-orch/evidence/digest"
	"github.com/qa-orch/qa-orch/evidence/glob"
	"github.com/qa-orch/qa-orch/evidence/input"
	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/validators"
	"github.com/qa-orch/qa-orch/wasm"
)

// The limits of a description, which keep a catalog and a route within one MCP result.
const (
	longestName  = 64
	longestFocus = 300
	longestGuide = 8000 // The checklist and the details schema together.
	mostProfiles = 32
)

// Try asks a module to describe itself, and returns its profiles without installing them.
// Release ends the module's worker.
func (c *Catalog) Try(ctx context.Context, file File) (set *Set, release func(), err error) {
	if !bytes.HasPrefix(file.Binary, []byte("\x00asm")) {
		return nil, nil, input.Errorf("%s is not a WebAssembly file; give the .wasm file that `qa-orch profile build` writes", file.Name)
	}
	m := &module{sha256: digest.Bytes(file.Binary)}
	m.sandbox = wasm.New(c.cacheDir, m.sha256, func() ([]byte, error) { return file.Binary, nil })
	if err := m.describe(ctx); err != nil {
		m.sandbox.Discard()
		return nil, nil, cmp.Or(ctx.Err(), input.Errorf("%s is not a usable profile module: it %s", file.Name, shorten(err.Error())))
	}
	return &Set{m.profiles}, m.sandbox.Close, nil
}

func (m *module) describe(ctx context.Context) error {
	reply, err := m.call(ctx, sdk.Request{Op: sdk.OpDescribe}, "profiles")
	switch {
	case reply.ABI != sdk.ABI && reply.ABI != 0:
		return fmt.Errorf("speaks ABI %d, and this qa-orch speaks ABI %d", reply.ABI, sdk.ABI)
	case err != nil:
		return err
	case reply.ABI == 0:
		return fmt.Errorf(`wrote a reply with no "abi": %d`, sdk.ABI)
	case len(reply.Profiles) == 0 || len(reply.Profiles) > mostProfiles:
		return fmt.Errorf("describes %d profiles; a module has 1 to %d", len(reply.Profiles), mostProfiles)
	}
	var faults input.Faults
	for i, d := range reply.Profiles {
		pointer := fmt.Sprintf("/profiles/%d/", i)
		if slices.ContainsFunc(reply.Profiles[:i], func(other sdk.Description) bool { return other.ID == d.ID }) {
			faults.Add(pointer+"id", "%q is given twice", d.ID)
		}
		checkDescription(&faults, pointer, d)
	}
	if faults != nil {
		return fmt.Errorf("has a bad description: %w", faults)
	}
	return m.setProfiles(reply.Profiles)
}

func checkDescription(faults *input.Faults, pointer string, d sdk.Description) {
	if err := CheckID(d.ID); err != nil {
		faults.Add(pointer+"id", "%v", err)
	}
	line := func(key, text string, limit int) {
		if len(text) > limit || strings.ContainsFunc(text, unicode.IsControl) {
			faults.Add(pointer+key, "must be one line of at most %d bytes", limit)
		}
	}
	line("version", d.Version, longestName)
	line("display_name", d.DisplayName, longestName)
	line("focus", d.Focus, longestFocus)
	if _, err := glob.Compile(d.Paths); err != nil {
		faults.Add(pointer+"paths", "%v", err)
	}
	if size := len(d.Checklist) + len(d.DetailsSchema); size > longestGuide {
		faults.Add(pointer+"checklist", "takes %d bytes with details_schema; shorten them to %d", size, longestGuide)
	} else if len(d.DetailsSchema) > 0 {
		if _, err := compileDetails(d.DetailsSchema); err != nil {
			faults.Add(pointer+"details_schema", "%v", err)
		}
	}
}

// CheckID says why id cannot name an installed profile.
func CheckID(id string) error {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	switch {
	case id == "" || len(id) > longestName || !strings.Contains(letters, id[:1]) || strings.Trim(id, letters+"0123456789_-") != "":
		return input.Errorf("%.80q is not a profile id; use up to %d of a-z, 0-9, _ and -, starting with a letter", id, longestName)
	case id == "host" || isBuiltIn(id):
		return input.Errorf("%q is a built-in profile, which cannot be replaced; choose another id", id)
	}
	return nil
}

func isBuiltIn(id string) bool {
	return slices.ContainsFunc(validators.Descriptions(), func(d sdk.Description) bool { return d.ID == id })
}

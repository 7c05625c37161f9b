package catalog

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/glob"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/validators"
	"github.com/qa-orch/qa-orch/wasm"
)

// The limits of a description.
const (
	longestID        = 64
	longestLine      = 1000
	longestChecklist = 64 << 10
	longestSchema    = 6000
	mostProfiles     = 32
)

// description is an sdk.Description as a guest may write it.
type description struct {
	sdk.Description
	Version   prose `json:"version"`
	Focus     prose `json:"focus"`
	Checklist prose `json:"checklist"`
}

// prose is text that may also come as a number, or as a list of items.
type prose string

func (p *prose) UnmarshalJSON(data []byte) error {
	var items []string
	var number json.Number
	switch {
	case json.Unmarshal(data, (*string)(p)) == nil:
	case json.Unmarshal(data, &number) == nil:
		*p = prose(number)
	case json.Unmarshal(data, &items) == nil && len(items) > 0:
		*p = prose("- " + strings.Join(items, "\n- "))
	}
	if strings.TrimSpace(string(*p)) == "" {
		return errors.New("has no text; give a string")
	}
	return nil
}

func (d description) tidy() sdk.Description {
	t := d.Description
	t.Version, t.DisplayName, t.Focus, t.Checklist = plaintext.OneLine(string(d.Version)), plaintext.OneLine(d.DisplayName), plaintext.OneLine(string(d.Focus)), string(d.Checklist)
	return t
}

// Try asks a module to describe itself, and returns its profiles without installing them.
// Release ends the module's worker.
func (c *Catalog) Try(ctx context.Context, file File) (set *Set, release func(), err error) {
	m := &module{sha256: digest.Bytes(file.Binary)}
	m.sandbox = wasm.New(c.cacheDir, m.sha256, func() ([]byte, error) { return file.Binary, nil })
	switch {
	case file.IsModule():
	case bytes.Contains(bytes.ReplaceAll(file.Binary, []byte{0}, nil), []byte("rule_id")):
		if err := m.describeRuleset(file); err != nil {
			return nil, nil, err
		}
		return &Set{m.profiles}, m.sandbox.Close, nil
	default:
		return nil, nil, fault.Errorf("%s is not a WebAssembly file or a ruleset; give the .wasm file that `qa-orch profile build` writes", file.Name)
	}
	if err := m.describe(ctx); err != nil {
		m.sandbox.Discard()
		return nil, nil, cmp.Or(ctx.Err(), fault.Errorf("%s is not a usable profile module: it %s", file.Name, shorten(err.Error())))
	}
	return &Set{m.profiles}, m.sandbox.Close, nil
}

func (m *module) describe(ctx context.Context) error {
	m.abi = 1 // Every module answers this, and says in its reply what it speaks.
	reply, err := m.call(ctx, sdk.Request{Op: sdk.OpDescribe})
	m.abi = reply.ABI
	switch {
	case reply.ABI > sdk.ABI || reply.ABI < 0:
		return fmt.Errorf("speaks ABI %d, and this qa-orch speaks ABI 1 to %d", reply.ABI, sdk.ABI)
	case err != nil:
		return err
	case reply.Error != "":
		return said(reply.Error)
	case reply.ABI == 0:
		return fmt.Errorf(`wrote a reply with no "abi": %d`, sdk.ABI)
	case len(reply.Profiles) == 0 || len(reply.Profiles) > mostProfiles:
		return fmt.Errorf("describes %d profiles; a module has 1 to %d", len(reply.Profiles), mostProfiles)
	}
	var faults fault.List
	var descriptions []sdk.Description
	for i, d := range reply.Profiles {
		pointer := fmt.Sprintf("/profiles/%d/", i)
		if slices.ContainsFunc(descriptions, func(other sdk.Description) bool { return other.ID == d.ID }) {
			faults.Add(pointer+"id", "%q is given twice", d.ID)
		}
		descriptions = append(descriptions, d.tidy())
		if m.abi < 2 && (d.WantsChange || d.SettingsSchema != nil) {
			faults.Add("/abi", "must be 2 for wants_change and settings_schema")
		}
		checkDescription(&faults, pointer, descriptions[i])
	}
	if faults != nil {
		return fmt.Errorf("has a bad description: %w", faults)
	}
	return m.setProfiles(descriptions)
}

func checkDescription(faults *fault.List, pointer string, d sdk.Description) {
	if err := CheckID(d.ID); err != nil {
		faults.Add(pointer+"id", "%v", err)
	}
	line := func(key, text string) {
		if len(text) > longestLine || strings.ContainsFunc(text, unicode.IsControl) {
			faults.Add(pointer+key, "must be plain text of at most %d bytes", longestLine)
		}
	}
	line("version", d.Version)
	line("display_name", d.DisplayName)
	line("focus", d.Focus)
	if _, err := glob.Compile(d.Paths); err != nil {
		faults.Add(pointer+"paths", "%v", err)
	}
	if size := len(d.Checklist); size > longestChecklist {
		faults.Add(pointer+"checklist", "takes %d bytes; shorten it to %d", size, longestChecklist)
	}
	checkSchema(faults, pointer+"details_schema", d.DetailsSchema)
	checkSchema(faults, pointer+"settings_schema", d.SettingsSchema)
}

func checkSchema(faults *fault.List, pointer string, schema json.RawMessage) {
	if size := len(page.Marshal(schema)); size > longestSchema {
		faults.Add(pointer, "takes %d bytes; shorten it to %d", size, longestSchema)
	} else if len(schema) > 0 {
		if _, err := compileSchema(schema); err != nil {
			faults.Add(pointer, "%v", err)
		}
	}
}

// CheckID says why id cannot name an installed profile.
func CheckID(id string) error {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	switch lower := strings.ToLower(id); {
	case id == "" || len(id) > longestID || !strings.Contains(alphanumeric, id[:1]) || strings.Trim(id, alphanumeric+"_-.") != "":
		return fault.Errorf("%.80q is not a profile id; use up to %d letters and digits, with _, - or . between them", id, longestID)
	case lower == "host" || isBuiltIn(lower):
		return fault.Errorf("%q is a built-in profile, which cannot be replaced; choose another id", id)
	}
	return nil
}

func isBuiltIn(id string) bool {
	return slices.ContainsFunc(validators.Descriptions(), func(d sdk.Description) bool { return d.ID == id })
}

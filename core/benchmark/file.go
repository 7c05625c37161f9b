package benchmark

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/qa-orch/qa-orch/core/schema"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/outfile"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

const (
	// SchemaVersion is the version of the dataset, results and policy formats.
	SchemaVersion = 1
	// MaxFileBytes limits every file that scoring reads.
	MaxFileBytes = 256 << 20
)

// load decodes a file strictly, runs check on the result, and returns the file's text.
func load(path string, into any, check func() fault.List) ([]byte, error) {
	data, err := plaintext.ReadFile(path, MaxFileBytes)
	if err != nil {
		return nil, err
	}
	if err = schema.Decode(data, into); err == nil {
		err = check().Err()
	}
	if err != nil {
		return nil, fault.Errorf("%s: %w", path, err)
	}
	return data, nil
}

// Encode lays a dataset or results out for people to edit.
func Encode(value any) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(value) // These records always have a JSON form.
	return text.Bytes()
}

// Save replaces the file at path, atomically.
func Save(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return fault.Errorf("cannot write %s: %w; choose another place", path, err)
	}
	return outfile.Replace(path, bytes.NewReader(data))
}

func checkVersion(faults *fault.List, version int) {
	if version != SchemaVersion {
		faults.Add("/schema_version", "is %d, and this release reads %d; correct it, or upgrade qa-orch", version, SchemaVersion)
	}
}

// idSet maps ids to the JSON pointer at which each was first seen.
type idSet map[string]string

// add notes a fault if id was seen before.
func (s idSet) add(faults *fault.List, pointer, id string) {
	if first, seen := s[id]; seen {
		faults.Add(pointer, "%q is already at %s; each may appear once", id, first)
	} else {
		s[id] = pointer
	}
}

// expect notes a fault unless id was seen.
func (s idSet) expect(faults *fault.List, pointer, id, what string) bool {
	const suggestedFaults = 20 // A suggestion costs a pass over every id.
	_, seen := s[id]
	switch {
	case seen:
	case len(s) == 0 || len(*faults) >= suggestedFaults:
		faults.Add(pointer, "%q is not %s; remove it", id, what)
	default:
		faults.Add(pointer, "%q is not %s; the nearest is %q", id, what, fault.Nearest(id, slices.Sorted(maps.Keys(s)), 1)[0])
	}
	return seen
}

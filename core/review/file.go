package review

import (
	"encoding/json"

	"github.com/qa-orch/qa-orch/core/schema"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

// MaxFileBytes bounds a review file.
const MaxFileBytes = 256 << 20

// ReadFile reads the review file at path.
func ReadFile(path string) (*Review, error) {
	data, err := plaintext.ReadFile(path, MaxFileBytes)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse reads a review file. Errors speak of name.
func Parse(name string, data []byte) (*Review, error) {
	var r Review
	err := schema.DecodeWritten(data, &r)
	switch {
	case r.SchemaVersion > SchemaVersion:
		return nil, fault.Errorf("%s has format version %d, and this qa-orch reads up to %d; upgrade it", name, r.SchemaVersion, SchemaVersion)
	case r.SchemaVersion < 1 && json.Valid(data):
		return nil, fault.Errorf("%s is not a review; write one with 'qa-orch reviews show RUN --json'", name)
	case err != nil:
		return nil, fault.Errorf("%s: %w", name, err)
	}
	for _, finding := range append(r.Standing(), r.Earlier...) {
		if len(finding.Locations) == 0 {
			return nil, fault.Errorf("%s: the finding %.200q has no location; export the review again", name, finding.Title)
		}
	}
	return &r, nil
}

package inventory

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
)

// Cache is a folder of profiles, known by their commit's tree. A profile's key chooses one
// of 256 files, so the folder never grows past that. Whatever goes wrong is only a miss.
type Cache string

type entry struct {
	Key     string   `json:"key"`
	Profile *Profile `json:"profile"`
	SHA256  string   `json:"sha256"`
}

// slot also binds the key to this build, whose rules and parsers may differ from another's.
func (c Cache) slot(tree string) (key, path string) {
	if build, known := debug.ReadBuildInfo(); known {
		tree += build.String()
	}
	key = digest.Bytes(tree)
	return key, filepath.Join(string(c), key[:2]+".json")
}

// Get returns the tree's profile, or nil.
func (c Cache) Get(tree string) *Profile {
	key, path := c.slot(tree)
	var found entry
	data, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(data, &found) != nil || found.Key != key || found.SHA256 != digest.JSON(found.Profile) {
		return nil
	}
	return found.Profile
}

// Put keeps the tree's profile. A torn write fails its digest, so it needs no temporary file.
func (c Cache) Put(tree string, profile *Profile) {
	key, path := c.slot(tree)
	data, err := json.Marshal(entry{key, profile, digest.JSON(profile)})
	if err == nil && os.MkdirAll(string(c), 0o700) == nil {
		_ = os.WriteFile(path, data, 0o600)
	}
}

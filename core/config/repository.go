package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/glob"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/pack"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// RepositoryFile is the name of a repository's settings, in its top folder.
const RepositoryFile = ".qa-orch.yaml"

// Repository is a .qa-orch.yaml. Its zero value stands for a repository with none.
type Repository struct {
	SchemaVersion int           `json:"schema_version,omitempty"`
	Rules         []report.Rule `json:"rules,omitempty"`
	// Guidelines choose the files that tell reviewers how the team writes code.
	Guidelines pack.Guidelines `json:"guidelines,omitzero"`
	// Exclude are the globs of files that need no review.
	Exclude    []string          `json:"exclude,omitempty"`
	Profiles   []RequiredProfile `json:"profiles,omitempty"`
	Dismissed  []Dismissal       `json:"dismissed,omitempty"`
	Quarantine []Quarantine      `json:"quarantine,omitempty"`
	Proof      ProofSettings     `json:"proof,omitzero"`
	// Settings are for the profiles, by their ids.
	Settings map[string]json.RawMessage `json:"settings,omitempty"`
}

// RequiredProfile is a module that must be installed to review the repository.
type RequiredProfile struct {
	Source string `json:"source" doc:"An oci:// or HTTPS address, or a path in the repository."`
	SHA256 string `json:"sha256"`
}

// Dismissal waives one finding or signal.
type Dismissal struct {
	Fingerprint string `json:"fingerprint"`
	Reason      string `json:"reason"`
	// Title and Path say which finding is meant. With no title, any on that line is.
	Title string `json:"title,omitempty"`
	Path  string `json:"path,omitempty"`
	// Quote is a digest of the lines that the finding quoted, if they are several.
	Quote string `json:"quote,omitempty"`
	// Severity is the most that is waived. By default it is what the finding or signal had when its fingerprint was printed.
	Severity string `json:"severity,omitempty" enum:"blocker,high,medium,low,error,warning,note"`
}

// Quarantine names tests whose failures are shown but fail no gate.
type Quarantine struct {
	Tests   string `json:"tests" doc:"A glob of test names."`
	Reason  string `json:"reason"`
	Expires string `json:"expires,omitempty" doc:"The last day on which it holds, such as 2027-03-01."`
}

// ReadRepository reads the settings of a working tree, which need not have any. A review reads its base's instead.
func ReadRepository(workTree string) (Repository, error) {
	data, err := plaintext.ReadFile(filepath.Join(workTree, RepositoryFile), largestDocument)
	if errors.Is(err, fs.ErrNotExist) {
		return Repository{}, nil
	} else if err != nil {
		return Repository{}, err
	}
	return ParseRepository(RepositoryFile, data)
}

// ParseRepository reads a .qa-orch.yaml. Errors speak of name, and give each mistake's line.
func ParseRepository(name string, data []byte) (Repository, error) {
	var r Repository
	if err := parseDocument(name, data, &r, r.check); err != nil {
		return Repository{}, err
	}
	return r, nil
}

// ParseAccepted reads a .qa-orch.yaml that an earlier release has accepted, and passes over what is refused today.
func ParseAccepted(data []byte) (r Repository) {
	_ = parseDocument(RepositoryFile, data, &r, r.check)
	return r
}

func (r *Repository) check(faults *fault.List) {
	checkVersion(faults, r.SchemaVersion)
	if most := r.Guidelines.MaxBytes; most != nil && *most < 0 {
		faults.Add("/guidelines/max_bytes", "is %d; give 0 to leave guidelines out, or more", *most)
	}
	checkGlobs(faults, "/guidelines/files", r.Guidelines.Files)
	if i := slices.IndexFunc(r.Guidelines.Files, func(name string) bool { return strings.HasPrefix(name, "!") }); i >= 0 {
		faults.Add(fmt.Sprintf("/guidelines/files/%d", i), "begins with !, which takes nothing away here; list only what to show")
	}
	checkRules(faults, r.Rules)
	checkGlobs(faults, "/exclude", r.Exclude)
	r.Proof.check(faults)
	for i, entry := range r.Quarantine {
		if _, err := time.Parse(time.DateOnly, entry.Expires); err != nil && entry.Expires != "" {
			faults.Add(fmt.Sprintf("/quarantine/%d/expires", i), "give the last day on which the entry holds, such as 2027-03-01")
		}
	}
	for i := range r.Profiles {
		sum := &r.Profiles[i].SHA256
		if *sum = strings.ToLower(*sum); *sum != "" && !IsSHA256(*sum) {
			faults.Add(fmt.Sprintf("/profiles/%d/sha256", i), "give the 64 hexadecimal digits that `qa-orch profile build` prints")
		}
	}
}

// IsSHA256 says whether text is a lowercase SHA-256 digest.
func IsSHA256(text string) bool {
	return len(text) == 64 && strings.Trim(text, "0123456789abcdef") == ""
}

func checkGlobs(faults *fault.List, pointer string, globs []string) {
	for i, pattern := range globs {
		if _, err := glob.Parse(pattern); err != nil {
			faults.Add(fmt.Sprintf("%s/%d", pointer, i), "%v", err)
		}
	}
}

package testhistory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

// quarantine lists the tests whose failures fail no gate.
type quarantine []config.Quarantine

// quarantine is the asker's as of now. For one who has no clone, it is what the default branch's latest upload told.
func (b *book) quarantine() (holding, expired quarantine) {
	if !b.checkout.NoClone {
		return quarantine(b.checkout.Quarantine).on(b.now)
	}
	telling := b.all.onTrunk()
	if len(telling) == 0 {
		telling = b.all.where(func(r *run) bool { return !r.isForeign() })
	}
	for _, h := range slices.Backward(telling.last(DefaultWindow).imports()) {
		if told := b.find(quarantinePart + h.ID); told != nil {
			return decode[quarantine](b.records, told).on(b.now)
		}
	}
	return nil, nil
}

// excuses counts a state's quarantined failures.
func (q quarantine) excuses(state *run) int {
	if len(q) == 0 || state.counts().Failing() == 0 {
		return 0
	}
	return lists.Count(state.findings(nil, q), func(f finding) bool { return f.quarantined != "" })
}

// hasExpired says that there is a last day, and that it has passed in UTC.
func hasExpired(lastDay string, now time.Time) bool {
	return lastDay != "" && lastDay < now.UTC().Format(time.DateOnly)
}

// on splits the entries into those that hold at a time, and those that have expired.
func (q quarantine) on(now time.Time) (holding, expired quarantine) {
	for _, entry := range q {
		if hasExpired(entry.Expires, now) {
			expired = append(expired, entry)
		} else {
			holding = append(holding, entry)
		}
	}
	return holding, expired
}

// reason says why a test is quarantined, or is "". A glob may match its name, its full name,
// its class and name, or its file. Names are not paths, so * also matches a slash.
func (q quarantine) reason(id identity, file string) string {
	if len(q) == 0 {
		return ""
	}
	name, class := strings.TrimSpace(id.name()), id.group().Class
	names := []string{name, id.fullName(), class + "." + name, class + "::" + name}
	if file != "" {
		names = append(names, file, file+"::"+name)
	}
	for _, entry := range q {
		pattern := strings.ReplaceAll(strings.ReplaceAll(entry.Tests, "**/", "*"), "/", fieldEnd)
		if slices.ContainsFunc(names, func(name string) bool {
			matches, _ := doublestar.Match(pattern, strings.ReplaceAll(name, "/", fieldEnd)) // A bad glob may still be a name.
			return matches || name == entry.Tests
		}) {
			return cut(cmp.Or(entry.Reason, "no reason is given"))
		}
	}
	return ""
}

// qualifiedName is what an entry calls one test. A bare name would excuse its namesakes in every class too.
func (id identity) qualifiedName() string {
	full := id.fullName()
	if full == strings.TrimSpace(id.name()) {
		return "::" + full
	}
	return full
}

// QuarantineAdvice is how the quarantine should change.
type QuarantineAdvice struct {
	Add    []config.Quarantine `json:"add"`
	Remove []Needless          `json:"remove"`
	Note   string              `json:"note,omitempty"`
}

// Needless is an entry that can go.
type Needless struct {
	Tests string `json:"tests"`
	Why   string `json:"why"`
}

// advise offers an entry for each flaky test that has none. An entry is needed while a test of any cycle fails under it.
func (b *book) advise(w *window, size int, flaky []unreliable) *QuarantineAdvice {
	const days = 30
	advice := &QuarantineAdvice{Add: []config.Quarantine{}, Remove: []Needless{}, Note: b.checkout.QuarantineNote}
	holding, expired := b.quarantine()
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)
	ids, parents := b.tests(w.runs[0].Cycle), map[identity]bool{}
	for _, u := range flaky {
		for parent := range ids[u.test].parents {
			parents[parent] = true
		}
	}
	for _, u := range flaky {
		id, failure := ids[u.test], w.lastFailure(u.test)
		if failure.isOwn() && !failure.Inherited && (!parents[id] || failure.Message != "") && holding.reason(id, failure.File) == "" {
			advice.Add = append(advice.Add, config.Quarantine{
				Tests: literal.Replace(id.qualifiedName()), Expires: b.now.UTC().AddDate(0, 0, days).Format(time.DateOnly),
				Reason: fmt.Sprintf("Flaky over %s: %s.", terminal.Count(u.runs, "run"), inWords(u.reasons)),
			})
		}
	}
	for _, entry := range expired {
		advice.Remove = append(advice.Remove, Needless{entry.Tests, "it expired on " + entry.Expires})
	}
	for _, cycle := range lists.GroupBy(b.all, cycleOf) {
		latest, ids := cycle.window(size), b.tests(cycle[0].Cycle)
		for _, test := range latest.tests(marks.stumbled) {
			file := latest.lastFailure(test).File
			holding = slices.DeleteFunc(holding, func(entry config.Quarantine) bool { return quarantine{entry}.reason(ids[test], file) != "" })
		}
	}
	for _, entry := range holding {
		advice.Remove = append(advice.Remove, Needless{entry.Tests, "no test that it matches has failed in the last " + terminal.Count(len(w.runs), "run")})
	}
	return advice
}

// YAML gives the entries to add as .qa-orch.yaml takes them, and the rest as comments.
func (a *QuarantineAdvice) YAML() string {
	lines := []string{"# No entry needs to be added."}
	if len(a.Add) > 0 {
		lines = []string{"quarantine:"}
	}
	for _, entry := range a.Add { // A JSON string is a YAML one.
		lines = append(lines, fmt.Sprintf("  - tests: %s\n    reason: %s\n    expires: %s", page.Marshal(entry.Tests), page.Marshal(entry.Reason), entry.Expires))
	}
	for _, entry := range a.Remove {
		lines = append(lines, fmt.Sprintf("# No longer needed: %q, as %s.", entry.Tests, entry.Why))
	}
	if a.Note != "" {
		lines = append(lines, "# Note: "+a.Note)
	}
	return strings.Join(lines, "\n")
}

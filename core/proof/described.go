package proof

import (
	"context"
	"path"
	"path/filepath"
	"strings"

	"github.com/google/shlex"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

func (l *Lab) described(settings config.ProofRunner, test review.ProofTest) *testRunner {
	dir := path.Clean(settings.Dir)
	written := filepath.Join(l.own("reports"), "report")
	file, _ := filepath.Rel(dir, test.Path)
	values := strings.NewReplacer("{path}", file, "{test}", test.Test, "{report}", written, "{name}", strings.TrimSuffix(path.Base(file), path.Ext(file)))
	fill := func(command string) []string {
		words, _ := shlex.Split(command) // The settings were checked when they were read.
		return lists.Map(words, values.Replace)
	}
	r := &testRunner{lab: l, dir: dir, one: fill(settings.Command), report: written, takes: func(string) bool { return false }}
	r.suite = func([]string) []string {
		if settings.Suite == "" {
			return r.one
		}
		return fill(settings.Suite)
	}
	if settings.Report != "" {
		r.report = filepath.Join(l.own("copy"), dir, settings.Report)
	}
	r.equip = func(context.Context) (toolchain, error) { return l.describedToolchain(dir, r.one[0]) }
	return r
}

// describedToolchain shows the program's installation, and the Node.js packages that a script may need.
func (l *Lab) describedToolchain(dir, program string) (t toolchain, err error) {
	if !strings.Contains(program, "/") {
		_, err = t.find(l, program)
	}
	if len(l.shareNodeModules(dir, &t)) > 0 {
		_, _ = t.find(l, "node") // The run says so if it is needed.
	}
	return t, err
}

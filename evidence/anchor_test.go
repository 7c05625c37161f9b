package evidence_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func at(path string, first, last int, quote string) report.Location {
	return report.Location{Path: path, StartLine: first, EndLine: last, Quote: quote}
}

func onBase(location report.Location) report.Location {
	location.Side = report.Base
	return location
}

func TestAQuoteThatAReportMasksFurtherStillHolds(t *testing.T) {
	const line = `check(password, "kestrel")`
	repo := testkit.NewRepo(t, files{"a.py": ""})
	repo.Commit(files{"a.py": "kestrel_count = 1\n" + line + "\n"})
	anchored, err := lastCommit(t, repo).Anchor(t.Context(), at("a.py", 2, 0, `check(password, "[masked]")`))
	must(t, err)
	equal(t, anchored.Location.Quote, line)
}

func TestAnchor(t *testing.T) {
	repo := testkit.NewRepo(t, files{"a.go": "removed()\n", "gone.go": "gone()\n", "old.go": lines("kept", 300)})
	remove(t, repo, "gone.go")
	repo.Git("mv", "old.go", "new.go")
	repo.Commit(files{"a.go": "\ufefffunc a() {\r\n\treturn nil\r\n}\r\n\r\nfunc b() {\r\n\treturn nil\r\n} // end", "nuls.go": strings.Repeat("\n", 9000) + strings.Repeat("\x00", 9)})
	change := lastCommit(t, repo)
	for _, c := range []struct {
		stated report.Location
		want   string
	}{
		{at("a.go", 1, 0, "func a() {"), `head:a.go:1-1 "func a() {"`},
		{at("./a.go", 6, 0, "  return nil \n"), `head:a.go:6-6 "\treturn nil"`},
		{at("a.go", 5, 0, "func b() {\nreturn nil"), `head:a.go:5-6 "func b() {\n\treturn nil"`},
		{at("a.go", 1, 3, "return nil"), `head:a.go:1-3 "\treturn nil"`},
		{at("a.go", 7, 7, "} // end"), `head:a.go:7-7 "} // end"`},
		{at("a.go", 5, 0, "func b"), `head:a.go:5-5 "func b() {"`},
		{at("a.go", 1, 0, "b() {\nreturn"), `moved head:a.go:5-6 "func b() {\n\treturn nil"`},
		{at("a.go", 2, 0, "}\n\nfunc b() {"), `moved head:a.go:3-5 "}\n\nfunc b() {"`},
		{at("a.go", 900, 0, "func b() {"), `moved head:a.go:5-5 "func b() {"`},
		{at("a.go", 5, 900, "return nil"), `moved head:a.go:6-6 "\treturn nil"`},
		{at("new.go", 1, 300, "kept 7"), `moved head:new.go:7-7 "kept 7"`},
		{onBase(at("gone.go", 1, 0, "gone()")), `base:gone.go:1-1 "gone()"`},
		{onBase(at("new.go", 2, 0, "kept 2")), `base:old.go:2-2 "kept 2"`},
	} {
		anchored, err := change.Anchor(t.Context(), c.stated)
		must(t, err)
		got := fmt.Sprintf("%s %q", anchored.Record.Ref, anchored.Location.Quote)
		if anchored.Moved {
			got = "moved " + got
		}
		equal(t, got, c.want)
	}
	for want, stated := range map[string]report.Location{
		"at lines 2, 6":                          at("a.go", 4, 0, "return nil"),
		"The stated lines are:\n5 func b() {\n6": at("a.go", 5, 6, "invented()"),
		"The file has 7 lines":                   at("a.go", math.MaxInt, 0, "in\nvented"),
		"set side to base":                       at("a.go", 1, 0, "removed()"),
		"the quote is missing":                   at("a.go", 4, 0, " \n"),
		"use the side base":                      at("gone.go", 1, 0, "gone()"),
		"new.go at head":                         at("old.go", 1, 0, "kept 1"),
		"not text":                               at("nuls.go", 1, 0, "é"),
	} {
		_, err := change.Anchor(t.Context(), stated)
		wantBadInput(t, err, want)
	}
}

func TestAnAnchoredLocationIsTrueAndStaysPut(t *testing.T) {
	text := strings.Repeat("a\n  b\n\n}\n", 3) + lines("c", 4)
	change, actual := lastCommit(t, testkit.NewRepo(t, files{"a.go": text})), strings.Split(text, "\n")
	rapid.Check(t, func(r *rapid.T) {
		quote := strings.Join(rapid.SliceOfN(rapid.SampledFrom(actual), 1, 2).Draw(r, "quote"), "\n")
		anchored, err := change.Anchor(t.Context(), at("a.go", rapid.IntRange(-1, 20).Draw(r, "first"), rapid.IntRange(-1, 20).Draw(r, "last"), quote))
		if err != nil {
			return
		}
		location := anchored.Location
		again, err := change.Anchor(t.Context(), location)
		lines := strings.Join(actual[location.QuoteStart()-1:location.EndLine], "\n")
		if err != nil || again.Moved || again.Location != location || !strings.HasPrefix(lines+"\n", location.Quote+"\n") {
			r.Fatalf("%+v anchors again as %+v, %v", location, again, err)
		}
	})
}

func TestTouches(t *testing.T) {
	change := lastCommit(t, testkit.NewRepo(t, files{"a.go": lines("a", 20), "same.go": "s\n"}, files{"a.go": lines("a", 25)}))
	for location, want := range map[report.Location]bool{
		at("a.go", 1, 17, ""): false, at("a.go", 1, 18, ""): true, at("a.go", 25, 0, ""): true,
		onBase(at("a.go", 20, 0, "")): true, onBase(at("a.go", 21, 0, "")): false, at("same.go", 1, 0, ""): false,
	} {
		if change.Touches(location) != want {
			t.Errorf("Touches(%+v) is not %v", location, want)
		}
	}
}

func TestFindQuoteFollowsMovesAndRenames(t *testing.T) {
	repo := testkit.NewRepo(t, files{"old.go": lines("kept", 9), "a.go": "check()\n" + lines("a", 9)})
	repo.Git("mv", "old.go", "new.go")
	repo.Commit(files{"a.go": lines("a", 9) + "bug()\n", "second-name.go": "fresh()\n", "nuls.go": strings.Repeat("\n", 9000) + strings.Repeat("\x00", 9)})
	change := lastCommit(t, repo)
	for earlier, want := range map[report.Location]string{
		at("a.go", 2, 0, "bug()"):            "a.go:10",
		at("a.go", 2, 0, "fixed()"):          "",
		at("old.go", 3, 0, "kept 3"):         "new.go:3",
		at("first-name.go", 1, 0, "fresh()"): "second-name.go:1",
		onBase(at("a.go", 1, 0, "check()")):  "a.go:1",
		onBase(at("a.go", 6, 0, "a 5")):      "",
	} {
		now, found, err := change.FindQuote(t.Context(), earlier, evidence.Site{})
		must(t, err)
		if got := fmt.Sprintf("%s:%d", now.Path, now.StartLine); found != (want != "") || found && got != want {
			t.Errorf("%+v is at %s (%v), want %q", earlier, got, found, want)
		}
	}
	_, _, err := change.FindQuote(t.Context(), at("nuls.go", 1, 0, "x"), evidence.Site{})
	wantBadInput(t, err, "not text")
	_, _, err = change.FindQuote(t.Context(), at("moved/nuls.go", 1, 0, "x"), evidence.Site{})
	wantBadInput(t, err, "not text")
	_, _, err = change.FindQuote(t.Context(), at("a.go", 1, 0, ""), evidence.Site{})
	wantBadInput(t, err, "quotes no code")
}

func declared() evidence.Context {
	sum, head := strings.Repeat("a", 64), strings.Repeat("2", 40)
	return evidence.Context{
		Repository: "git@example.com:team/app.git", BaseSHA: strings.Repeat("1", 40), HeadSHA: head, DiffSHA256: sum, PacketSHA256: sum,
		ChangedFiles: []string{"a.go"}, EvidenceRefs: []string{"E1", "E2"},
		Registry: []evidence.Record{
			{Ref: "E1", Kind: evidence.SourceRecord, SHA256: sum, Revision: head, Path: "a.go", StartLine: 10, EndLine: 20, TextAvailable: true},
			{Ref: "E2", Kind: evidence.SourceRecord, SHA256: sum, Revision: head, Path: "b.go"},
		},
		Hunks: []evidence.DiffHunk{{Path: "a.go", SHA256: sum}},
	}
}

func TestValidateADeclaredContext(t *testing.T) {
	context := declared()
	equal(t, context.Validate("/c"), nil)
	context.Repository, context.BaseSHA, context.DiffSHA256 = "https://token@example.com/app", "main", strings.Repeat("A", 64)
	context.EvidenceRefs, context.ChangedFiles = []string{"E1", "E1"}, []string{"../a.go"}
	context.Registry[0].EndLine, context.Hunks[0].Index = 9, 1
	var pointers []string
	for _, fault := range context.Validate("/c") {
		pointers = append(pointers, fault.Pointer)
	}
	equal(t, pointers, []string{"/c/repository", "/c/base_sha", "/c/diff_sha256", "/c/evidence_refs/1", "/c/changed_files/0",
		"/c/evidence_registry/0/start_line", "/c/evidence_registry/1/evidence_ref", "/c/diff_hunks/0/index", "/c/diff_hunks/0/path"})
}

func TestALocationLiesInsideACitedRecord(t *testing.T) {
	context, both := declared(), []string{"E1", "E2"}
	must(t, context.CheckLocation(at("a.go", 10, 20, ""), both))
	wantBadInput(t, context.CheckLocation(at("a.go", 10, 0, ""), []string{"E2"}), `add "E1"`)
	for _, outside := range []report.Location{at("a.go", 10, 21, ""), at("b.go", 1, 0, ""), onBase(at("a.go", 10, 0, ""))} {
		wantBadInput(t, context.CheckLocation(outside, both), "not inside")
	}
	context.Registry = nil
	must(t, context.CheckLocation(at("any.go", 1, 0, ""), nil))
	wantBadInput(t, context.CheckLocation(at("any.go", 0, 0, ""), nil), "no range")
}

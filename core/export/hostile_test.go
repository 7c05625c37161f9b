package export_test

import (
	"encoding/json"
	"html"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	unsafehtml "github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"github.com/qa-orch/qa-orch/core/export"
)

var attacks = []string{
	"\x1b[2J", "\x1b]0;title\x07", "\u009b31m", "\u202e", "\r", "\x00",
	"\n::add-mask::x", "\n  ::stop-commands::x", "##[error]x", "%0A::error::x", ",line=9::",
	"</style></title><script>alert(1)</script>", `"><img src=x onerror=alert(1)>`, "' onfocus='alert(1)", "<!--",
	"@octocat", "&#64;octocat", "#12", "![x](https://example.com/x.png)", "[x]: https://example.com", "www.example.com",
	"\n\n/merge", "\n\n# Approved", "\n\n1. x", "\n\n---", "\n```\n", "~~~", "`", "``", "`@octocat`", `\`, "**", "_", "|", " ", "a",
}

// hostile is the sample with attack added to every text that a repository, a module or a model could choose.
func hostile(t testing.TB, attack string) subject {
	s := sample(t)
	poison(reflect.ValueOf(s.Review), attack)
	for i := range s.Change.Files[:4] {
		s.Change.Files[i].Excluded, s.Change.Files[i].Unreadable, s.Change.Files[i].OldPath = "", "", ""
	}
	for i := range s.Hunks {
		s.Hunks[i].Path = attack + s.Hunks[i].Path + attack
		s.Hunks[i].Text += "+" + strings.ReplaceAll(attack, "\n", "\n+") + "\n"
	}
	s.Findings[1].Details, _ = json.Marshal(map[string]string{"a" + attack: attack})
	return s
}

// poison spares named string types, which are enums.
func poison(v reflect.Value, attack string) {
	switch v.Kind() {
	case reflect.Pointer:
		poison(v.Elem(), attack)
	case reflect.Struct:
		for _, field := range v.Fields() {
			poison(field, attack)
		}
	case reflect.Slice:
		for i := range v.Len() {
			poison(v.Index(i), attack)
		}
	case reflect.String:
		if v.CanSet() && v.Type() == reflect.TypeFor[string]() {
			v.SetString(attack + v.String() + attack)
		}
	}
}

// forHostileReviews checks all the attacks at once, and then random mixes of them.
func forHostileReviews(t *testing.T, check func(rapid.TB, subject)) {
	check(t, hostile(t, strings.Join(attacks, "")))
	rapid.Check(t, func(rt *rapid.T) {
		s := hostile(t, strings.Join(rapid.SliceOfN(rapid.SampledFrom(attacks), 1, 5).Draw(rt, "attack"), ""))
		if rapid.Bool().Draw(rt, "partial") {
			s.Outcome = "partial"
		}
		check(rt, s)
	})
}

func TestNoFormatPrintsAControlCharacter(t *testing.T) {
	control := regexp.MustCompile(`[\x00-\x08\x0b-\x1f\x7f-\x{9f}\x{202e}]`)
	s := hostile(t, strings.Join(attacks, ""))
	for _, format := range export.Formats() {
		if found := control.FindString(s.as(t, format)); found != "" {
			t.Errorf("%s holds %q", format, found)
		}
	}
	if got := decode[subject](t, s.as(t, "json")); got.Summary != s.Summary {
		t.Errorf("JSON changed the summary to %q", got.Summary)
	}
}

func TestAnnotationsHoldOnlyOurOwnCommands(t *testing.T) {
	ours := regexp.MustCompile(`^::(error|warning|notice) (file=[^,:]+,line=\d+,endLine=\d+,)?title=[^,:]+::.+\n$`)
	forHostileReviews(t, func(rt rapid.TB, s subject) {
		lines := slices.Collect(strings.Lines(s.as(t, "github-annotations")))
		if want := 1 + len(s.Findings) + len(s.Signals); len(lines) != want {
			rt.Fatalf("%d lines, want %d", len(lines), want)
		}
		for _, line := range lines {
			if !ours.MatchString(line) || strings.Contains(line, "##[") {
				rt.Fatalf("not one of our commands: %q", line)
			}
		}
	})
}

func TestTextInABuildLogHoldsNoWorkflowCommand(t *testing.T) {
	command := regexp.MustCompile(`(?m)^\s*::|##\[`)
	forHostileReviews(t, func(rt rapid.TB, s subject) {
		if out := s.as(t, "text"); command.MatchString(out) {
			rt.Fatalf("a command in\n%s", out)
		}
	})
}

func TestMarkdownRendersAsNothingButText(t *testing.T) {
	renderer := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(unsafehtml.WithUnsafe()))
	var (
		code        = regexp.MustCompile(`(?s)<code>.*?</code>`)
		ourMarkup   = regexp.MustCompile(`</?(h2|h3|p|ul|li|blockquote|pre|sub|strong)>`)
		live        = regexp.MustCompile(`@\w|#\d|\w://|www\.`)
		quickAction = regexp.MustCompile(`(?m)^\s*/`)
	)
	forHostileReviews(t, func(rt rapid.TB, s subject) {
		payload := decode[githubReview](t, s.as(t, "github"))
		texts := []string{s.as(t, "markdown"), payload.Body}
		for _, comment := range payload.Comments {
			texts = append(texts, comment.Body)
		}
		for _, d := range decode[struct{ Diagnostics []struct{ Message string } }](t, s.as(t, "rdjson")).Diagnostics {
			texts = append(texts, d.Message)
		}
		for _, text := range texts {
			var page strings.Builder
			if err := renderer.Convert([]byte(text), &page); err != nil {
				rt.Fatal(err)
			}
			prose := ourMarkup.ReplaceAllString(code.ReplaceAllString(page.String(), " "), " ")
			if strings.Contains(prose, "<") || live.MatchString(html.UnescapeString(prose)) || quickAction.MatchString(text) {
				rt.Fatalf("live markup in\n%s\nwhich renders as\n%s", text, prose)
			}
		}
	})
}

func TestHTMLHasTheSameMarkupWhateverTheText(t *testing.T) {
	tag, value := regexp.MustCompile(`<[^>]*>`), regexp.MustCompile(`="[^"]*"`)
	markup := func(s subject) (tags []string) {
		for _, found := range tag.FindAllString(s.as(t, "html"), -1) {
			tags = append(tags, value.ReplaceAllString(found, ""))
		}
		return tags
	}
	ours := slices.Concat(markup(sample(t)), markup(variants(t)["partial"]), []string{"<div data-n>", "<div data-o>", "<div class id data-n>", "<div class id data-o>"})
	forHostileReviews(t, func(rt rapid.TB, s subject) {
		tags := markup(s)
		for _, found := range tags {
			if !slices.Contains(ours, found) {
				rt.Fatalf("the page has %s", found)
			}
		}
		if scripts := strings.Count(strings.Join(tags, ""), "<script"); scripts != 1 {
			rt.Fatalf("the page has %d scripts", scripts)
		}
	})
}

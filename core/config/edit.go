package config

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// WithProfile returns the text of a .qa-orch.yaml with one more entry under profiles, or with that entry
// in place of the first that it replaces. All else stays as it was written, comments too.
func WithProfile(text string, entry RequiredProfile, replaces func(RequiredProfile) bool) (string, error) {
	want, err := ParseRepository(RepositoryFile, []byte(text))
	if err != nil {
		return "", err
	}
	newline, source := "\n", entry.Source
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	if !regexp.MustCompile(`^\w[\w./:@-]*\w$`).MatchString(source) {
		source = fmt.Sprintf("%q", source)
	}
	lines := func(indent string) string {
		return indent + "- source: " + source + newline + indent + "  sha256: " + entry.SHA256 + newline
	}
	header := regexp.MustCompile(`(?m)^\x{feff}?profiles:( *\[ *\])? *(?:#.*)?\r?\n(?:(?:\s*#.*\n)*\s*?^( *)- )?`)
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += newline
	}
	if i := slices.IndexFunc(want.Profiles, replaces); i >= 0 {
		old := regexp.MustCompile(`(source["']?: *["']?)` + regexp.QuoteMeta(want.Profiles[i].Source) + `(["'\s,}])`)
		text = old.ReplaceAllString(text, "${1}"+strings.ReplaceAll(entry.Source, "$", "$$")+"$2")
		text, want.Profiles[i] = regexp.MustCompile("(?i)"+want.Profiles[i].SHA256).ReplaceAllString(text, entry.SHA256), entry
	} else if at := header.FindStringSubmatchIndex(text); at == nil {
		text, want.Profiles = text+"profiles:"+newline+lines("  "), append(want.Profiles, entry)
	} else {
		indent, end := "  ", at[0]+strings.IndexByte(text[at[0]:], '\n')+1
		if at[4] >= 0 {
			indent = text[at[4]:at[5]]
		}
		head := text[:end]
		if at[2] >= 0 {
			head = text[:at[2]] + text[at[3]:end]
		}
		text, want.Profiles = head+lines(indent)+text[end:], append([]RequiredProfile{entry}, want.Profiles...)
	}
	if got, err := ParseRepository(RepositoryFile, []byte(text)); err != nil || !reflect.DeepEqual(got, want) {
		return "", fault.Errorf("%s is written in a way that cannot be edited safely; put this under profiles yourself:\n%s", RepositoryFile, lines("  "))
	}
	return text, nil
}

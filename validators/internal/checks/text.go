package checks

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/mask"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// textChecks apply to every kind of file.
var textChecks = []check{
	{
		id: "conflict-marker", level: report.Error, scope: milderInTests,
		message: "A merge conflict marker was left in the file. Resolve the conflict.",
		patterns: []pattern{
			{in: anyFile, on: "<<<<<<<", when: isMarkerLine},
			{in: anyFile, on: ">>>>>>>", when: isUnopenedMarkerLine},
		},
	},
	{
		id: "secret", level: report.Error, scope: keysMilderInTests,
		message:  "A credential was added. Revoke it, and read it from the environment or a secret store.",
		patterns: []pattern{{in: anyFile, on: "masked:", place: anywhere, when: isKnownSecret}},
	},
	{
		id: "possible-secret", level: report.Warning, scope: outsideTests,
		message:  "This looks like a password or key. If it is real, revoke it and keep it out of the repository.",
		patterns: []pattern{{in: anyFile, on: "masked:", place: anywhere, when: isGuessedSecret}},
	},
	{
		id: "bidi-control", level: report.Error, scope: milderInTests,
		message: "A bidirectional control character can make code read differently from how it runs. Remove it, or write it as an escape.",
		patterns: []pattern{
			{in: anyFile, on: "\u202d|\u202e", place: anywhere, when: overridesDirection},
			// Translations use embeddings and isolates for what they are meant for.
			{in: anyFile &^ (prose | yaml | xml), on: "\u202a|\u202b|\u202c|\u2066|\u2067|\u2068|\u2069", place: anywhere, when: isStrayEmbedding},
		},
	},
}

var credentialFile = check{
	id: "credential-file", level: report.Error, scope: milderInTests,
	message: "A file that usually holds credentials was added. Remove it, ignore it in git, and revoke what it holds.",
}

func addedCredentials(file report.File) []report.Signal {
	if file.Language != sdk.Credential {
		return nil
	}
	signal := credentialFile.signal(&file, "", 0)
	if isOftenPublic(strings.ToLower(file.Path)) {
		signal.Level = report.Warning
	}
	return []report.Signal{signal}
}

// Screen checks a file that was excluded, and of whose added lines only the markers are left.
// In a file of credentials, what looks like a secret is one.
func Screen(file report.File) []report.Signal {
	isCredential := file.Language == sdk.Credential && !file.Test && !isOftenPublic(strings.ToLower(file.Path))
	file.Language = ""
	signals := abridge(scanSide(file, '+', sdk.Removed(file), nil).signals, maxRepeats)
	for i := range signals {
		if signals[i].Path = file.Path; isCredential && signals[i].RuleID == "possible-secret" {
			signals[i].Level = report.Error
		}
	}
	return signals
}

// isOftenPublic has only the path to go by: an example's settings, .env.development, or a certificate.
func isOftenPublic(file string) bool {
	folder, name := path.Split(file)
	isVariant := strings.Contains(name, ".env") && name != ".env" && !contains(name, "local", "prod", "secret")
	isCertificate := hasSuffix(name, ".pem", ".jks", ".keystore") && !contains(strings.TrimSuffix(name, ".keystore"), "key", "priv")
	return isVariant || isCertificate || contains(folder, "example", "sample", "demo", "fixture", "template")
}

// isMarkerLine takes one of git's longer markers only with its label, which an underline or a banner lacks.
// A formatter may have indented a marker, but in a document that makes an example of it.
func isMarkerLine(s *site) bool {
	indent := s.Text[s.starts[s.line]:s.start]
	indent = indent[strings.LastIndexByte(indent, '\r')+1:] // Lines may end in CR alone.
	if indent != "" && (strings.TrimLeft(indent, " \t") != "" || language.IsDocument(s.file.Path)) || hasSuffix(s.file.Path, ".patch", ".diff") {
		return false
	}
	rest, _, _ := strings.Cut(s.Text[s.end:s.lineRange().End], "\r")
	return hasPrefix(rest, " ") || strings.TrimSpace(rest) == "" && s.language&prose == 0 || matches(`^(<+|>+) [^\s<>][^<>]*$`, rest)
}

// isUnopenedMarkerLine leaves a whole conflict to its first marker.
func isUnopenedMarkerLine(s *site) bool {
	if !isMarkerLine(s) {
		return false
	}
	for line := s.line - 1; line >= 0 && !strings.HasPrefix(strings.TrimSpace(s.codeLine(line)), ">>>>>>>"); line-- {
		if strings.HasPrefix(strings.TrimSpace(s.codeLine(line)), "<<<<<<<") {
			return false
		}
	}
	return true
}

// secretKind is what the host masked at the trigger, or "".
func secretKind(s *site) string {
	marker, _, _ := strings.Cut(s.Text[max(s.start-1, 0):s.lineRange().End], "]")
	if kinds := mask.Kinds(marker + "]"); len(kinds) == 1 && marker+"]" == mask.Marker(kinds[0]) {
		s.detail = " (" + kinds[0] + ")"
		return kinds[0]
	}
	return ""
}

func hasSecret(line string) bool { return len(mask.Kinds(line)) > 0 }

func isGuessedSecret(s *site) bool {
	// A JWT is often an expired sample, and Google's browser keys are made to be published.
	return slices.Contains([]string{mask.Generic, mask.URLPassword, "jwt", "google-api-key"}, secretKind(s))
}

func isKnownSecret(s *site) bool {
	kind := secretKind(s)
	// Every line of a key is masked, and one signal is enough.
	continuesKey := kind == mask.PrivateKey && s.line > 0 && s.states[s.line-1] == changed &&
		slices.Contains(mask.Kinds(s.textLine(s.line-1)), kind)
	return kind != "" && !continuesKey && !isGuessedSecret(s)
}

func overridesDirection(s *site) bool {
	return s.language&(prose|yaml|xml) == 0 && s.file.Language != "html" || lacksRightToLeftText(s)
}

func isStrayEmbedding(s *site) bool { return s.file.Language != "html" && lacksRightToLeftText(s) }

func lacksRightToLeftText(s *site) bool {
	return !strings.ContainsFunc(s.text(s.lineRange()), func(r rune) bool { return unicode.In(r, unicode.Arabic, unicode.Hebrew) })
}

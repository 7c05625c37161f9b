package evidence

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/sdk/language"
)

const byteOrderMark = "\ufeff"

// isSecret says whether files that are excluded for this reason are never served, changed or not.
func isSecret(reason string) bool { return reason == Credential || reason == Filtered }

// exclusion is why a path needs no review, going by its name and the base's attributes.
func (a attributes) exclusion(file string) string {
	marks, name := a.of(file), strings.ToLower(path.Base(file))
	switch {
	case IsCredential(file):
		return Credential
	case marks.filtered == set:
		return Filtered
	case marks.generated != unset && isLockfile(name):
		return Lockfile
	case marks.vendored.or(isVendored(file)):
		return Vendored
	case marks.generated.or(hasSuffix(name, ".min.js", ".min.css", ".js.map", ".css.map")):
		return Generated
	case marks.binary == set:
		return Binary
	}
	return ""
}

// IsCredential says whether a path names a file of secrets, such as .env or a private key.
func IsCredential(file string) bool {
	name := strings.ToLower(path.Base(file))
	switch name {
	case "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", ".netrc", "_netrc", ".pgpass", ".pypirc", ".git-credentials":
		return true
	case "credentials":
		return path.Base(path.Dir(file)) == ".aws"
	}
	if variant, isEnv := strings.CutPrefix(name, ".env"); isEnv && strings.IndexAny(variant, "._-") == 0 {
		isCode := !slices.Contains([]string{"", "json", "yaml", "toml"}, language.Of(name))
		return !isCode && !hasSuffix(variant, "example", "sample", "template", "dist")
	}
	return hasSuffix(name, ".env", ".key", ".pem", ".p12", ".pfx", ".p8", ".ppk", ".jks", ".keystore") &&
		!hasSuffix(name, "example.env", "sample.env", "template.env")
}

func isLockfile(name string) bool {
	switch name {
	case "go.sum", "go.work.sum", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb",
		"deno.lock", "cargo.lock", "gemfile.lock", "poetry.lock", "pipfile.lock", "pdm.lock", "uv.lock", "composer.lock",
		"podfile.lock", "package.resolved", "pubspec.lock", "mix.lock", "flake.lock", "packages.lock.json", "gradle.lockfile",
		".terraform.lock.hcl":
		return true
	}
	return false
}

// isVendored takes vendor only at the top: deeper down, the word often names a part of the product.
func isVendored(file string) bool {
	return strings.HasPrefix(file, "vendor/") || strings.HasPrefix(file, "node_modules/") || strings.Contains(file, "/node_modules/")
}

// isText knows source and the common formats of plain data by their names.
func isText(file string) bool {
	return language.Of(file) != "" || hasSuffix(file, ".txt", ".csv", ".tsv", ".log", ".jsonl", ".svg", ".snap")
}

// isMedia knows the binary formats that are common, or that may start without a NUL.
func isMedia(file string) bool {
	return hasSuffix(strings.ToLower(path.Ext(file)), ".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".pdf", ".zip", ".gz", ".jar",
		".woff", ".woff2", ".ttf", ".otf", ".mp3", ".mp4", ".wasm", ".bin")
}

func hasSuffix(name string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

// content is what one version of a file is like. The zero value stands for no file.
type content struct {
	present, empty bool
	// binary content is not meant as text. garbled content may be, but cannot be read as such.
	binary, garbled bool
	oversized       bool
	filtered        bool
	// withheld and spared content was kept out of a snapshot.
	withheld, spared bool
	generated        bool
	// script shows that the content is source, whatever the file's name.
	script bool
	// opaque content is text of which git gives no hunks.
	opaque bool
}

func inspect(file string, blob git.Blob, inSnapshot, inFormat1 bool) content {
	c := content{present: true, empty: blob.Size == 0, binary: blob.Binary(), filtered: blob.Filtered(), oversized: blob.Size > git.MaxBlobSize}
	if standIn, isStandIn := blob.StandIn(); isStandIn && inSnapshot {
		c.oversized, c.withheld = standIn.Size > git.MaxBlobSize, standIn.Withheld
		c.spared = !c.oversized && !c.withheld
		return c
	}
	text := blob.Text
	if c.opaque = blob.Opaque() || blob.UTF16(); blob.UTF16() {
		text = plaintext.Decode(text)
	}
	c.script = strings.HasPrefix(text, "#!")
	nuls := strings.Count(text, "\x00")
	switch {
	case isMedia(file):
		c.binary = c.opaque || !utf8.ValidString(text)
	case c.binary && mayBeUTF16(text):
		c.binary, c.garbled = false, true
	case nuls > strayNULs || blob.UTF16() && !c.oversized && endsInUTF8(blob.Text):
		c.binary = c.binary && (!isText(file) && !c.script || !isTextual(text))
		c.garbled = !c.binary
	case c.binary:
		c.binary = !isText(file) && !c.script && (!isTextual(text) || nuls*16 > len(text))
	}
	if inFormat1 {
		c.binary, text = blob.Binary(), blob.Text
		c.garbled = !c.binary && !c.oversized && !utf8.ValidString(text)
	}
	c.generated = !c.binary && hasGeneratedHeader(text, inFormat1)
	return c
}

// contentOf is what the change's format makes of a blob.
func (c *Change) contentOf(file string, blob git.Blob) content {
	return inspect(file, blob, c.Snapshot, c.commits.Format1)
}

// unservable is why the content cannot be shown as text, if it cannot.
func (c content) unservable() string {
	switch {
	case c.filtered || c.withheld:
		return Filtered
	case c.binary:
		return Binary
	case c.oversized:
		return Oversized
	case c.garbled || c.spared:
		return NotText
	}
	return ""
}

// judge says what a file's two versions make of it. Whatever excludes it must be there in the base,
// unless the file is new and not source: else a change could hide itself behind a header or a NUL.
func judge(file string, before, after content, marks marks) (excluded, unreadable string) {
	isSource := language.Of(file) != "" || after.script
	isAsset := (!before.present || before.empty) && !isSource
	throughout := func(has func(content) bool) bool {
		return (!after.present || has(after)) && (has(before) || isAsset && has(after))
	}
	switch {
	case after.withheld || throughout(func(c content) bool { return c.filtered }):
		return Filtered, ""
	case before.generated && (after.generated || after.spared && !after.binary || !after.present) && marks.generated != unset:
		return Generated, ""
	case throughout(func(c content) bool { return c.binary || isMedia(file) && c.unservable() != "" }):
		return Binary, ""
	case before.oversized || after.oversized:
		return "", Oversized
	case before.binary || after.binary || before.garbled || after.garbled || after.spared:
		return "", NotText
	}
	return "", ""
}

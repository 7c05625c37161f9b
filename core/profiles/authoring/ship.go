package authoring

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/core/profiles/internal/registry"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/git"
)

// Pushed is a file in a registry.
type Pushed struct {
	Source string `json:"source"`
	SHA256 string `json:"sha256"`
	// Manifest is the artifact's address by its manifest's digest, which is what a signature covers.
	Manifest string            `json:"manifest"`
	Profiles []catalog.Profile `json:"profiles"`
}

// Push sends a module or a ruleset to a registry. One that could not be installed is not sent.
func Push(ctx context.Context, c *catalog.Catalog, path string, to catalog.Address) (Pushed, error) {
	artifact, err := registry.Open(to.Source, to.PlainHTTP)
	if err != nil {
		return Pushed{}, err
	}
	file, err := catalog.Fetch(ctx, catalog.Address{Source: path})
	if err != nil {
		return Pushed{}, err
	}
	title := filepath.Base(path)
	if !file.IsModule() {
		if _, err := config.ParseRuleset(path, file.Binary); err != nil {
			return Pushed{}, fault.Errorf("%s is neither WebAssembly nor a sound ruleset: %w", path, err)
		}
		file.Name = to.Source // A ruleset is named after where it is installed from.
	}
	set, release, err := c.Try(ctx, file)
	if err != nil {
		return Pushed{}, err
	}
	release()
	manifest, err := artifact.Push(ctx, title, file.Binary, file.IsModule())
	return Pushed{to.Source, digest.Bytes(file.Binary), strings.TrimPrefix(artifact.Name, registry.Scheme) + "@" + manifest, set.Profiles()}, err
}

// Added is an entry that Add wrote.
type Added struct {
	config.RequiredProfile
	Profiles []catalog.Profile `json:"profiles"`
}

// Add makes the repository in dir require a module or a ruleset, in place of an earlier version, and syncs it.
// One that is refused is not stored.
func Add(ctx context.Context, c *catalog.Catalog, dir string, from catalog.Address) (Added, error) {
	root, err := workTree(ctx, dir)
	if err != nil {
		return Added{}, err
	}
	file, err := catalog.Fetch(ctx, from)
	if err != nil {
		return Added{}, err
	}
	entry := config.RequiredProfile{Source: from.Source}
	if !catalog.IsURL(from.Source) {
		if entry.Source, err = pathBelow(root, from.Source); err != nil {
			return Added{}, err
		}
		file = file.WithLF()
	}
	entry.SHA256 = digest.Bytes(file.Binary)
	set, release, err := c.Try(ctx, file)
	if err != nil {
		return Added{}, err
	}
	release()
	profiles := set.Profiles()
	replaces := func(old config.RequiredProfile) bool {
		hasID := func(p catalog.Profile) bool { return p.ID == profiles[0].ID && !p.IsRuleset() }
		return old.SHA256 == entry.SHA256 || withoutTag(old.Source) == withoutTag(entry.Source) || slices.ContainsFunc(c.Intact(old.SHA256), hasID)
	}
	err = config.EditRepository(root, func(text string) (string, error) {
		text, err := config.WithProfile(text, entry, replaces)
		settings, _ := config.ParseRepository(config.RepositoryFile, []byte(text)) // WithProfile has reported any fault.
		return text, cmp.Or(err, c.Clash(settings.Profiles, profiles...))
	})
	if err == nil {
		profiles, err = c.Sync(ctx, file)
	}
	return Added{entry, profiles}, err
}

func withoutTag(source string) string {
	if strings.HasPrefix(source, registry.Scheme) {
		source, _ = registry.Split(source)
	}
	return source
}

func workTree(ctx context.Context, dir string) (string, error) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return "", err
	}
	if repo.WorkTree == "" {
		return "", fault.Errorf("this repository has no working tree, and so no %s; use a checkout", config.RepositoryFile)
	}
	return repo.WorkTree, nil
}

func pathBelow(root, name string) (string, error) {
	path, err := filepath.Abs(name)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err == nil {
		path, err = filepath.Rel(root, path)
	}
	if err != nil || !filepath.IsLocal(path) {
		return "", fault.Errorf("%s is outside the repository, where colleagues cannot get it; copy it in, or push it to a registry", name)
	}
	return filepath.ToSlash(path), nil
}

// Age says how a required artifact stands in its registry.
type Age struct {
	config.RequiredProfile
	// Version is the tag that the others are compared with. It is empty if no version names the file.
	Version string `json:"version"`
	// Newer are the tags of later versions, the latest first. A pre-release counts only after another.
	Newer []string `json:"newer_tags"`
	// Moved says that the entry's own tag now names another file.
	Moved bool `json:"tag_moved"`
}

// Outdated asks the registries about the oci:// entries of the working tree's settings.
func Outdated(ctx context.Context, dir string, plainHTTP bool) ([]Age, error) {
	root, err := workTree(ctx, dir)
	if err != nil {
		return nil, err
	}
	settings, err := config.ReadRepository(root)
	if err != nil {
		return nil, err
	}
	ages := []Age{}
	for _, entry := range settings.Profiles {
		if strings.HasPrefix(entry.Source, registry.Scheme) {
			age, err := ageOf(ctx, entry, plainHTTP)
			if err != nil {
				return nil, err
			}
			ages = append(ages, age)
		}
	}
	return ages, nil
}

func ageOf(ctx context.Context, entry config.RequiredProfile, plainHTTP bool) (Age, error) {
	artifact, err := registry.Open(entry.Source, plainHTTP && registry.IsLoopback(entry.Source))
	if err != nil {
		return Age{}, err
	}
	tags, err := artifact.Tags(ctx)
	if err != nil {
		return Age{}, err
	}
	slices.SortFunc(tags, func(a, b string) int { return semver.Compare(versionOf(b), versionOf(a)) })
	age := Age{RequiredProfile: entry, Newer: []string{}}
	if age.Version, err = versionTag(ctx, artifact, tags, entry.SHA256); err != nil {
		return Age{}, err
	}
	if slices.Contains(tags, artifact.Tag) {
		now, err := artifact.Digest(ctx, artifact.Tag)
		if err != nil {
			return Age{}, err
		}
		age.Moved = now != entry.SHA256
	}
	for _, tag := range tags {
		if succeeds(versionOf(tag), versionOf(age.Version)) {
			age.Newer = append(age.Newer, tag)
		}
	}
	return age, nil
}

// versionTag is the artifact's own tag if that is a version, or else the first version among tags that names the file.
func versionTag(ctx context.Context, artifact *registry.Artifact, tags []string, sha256 string) (string, error) {
	if semver.IsValid(versionOf(artifact.Tag)) {
		return artifact.Tag, nil
	}
	// A release's number says more than a date or a commit that names the same file.
	tags = slices.SortedStableFunc(slices.Values(tags), func(a, b string) int {
		return max(majorDigits(versionOf(a)), 3) - max(majorDigits(versionOf(b)), 3)
	})
	for _, tag := range tags {
		if !semver.IsValid(versionOf(tag)) {
			continue
		}
		if now, err := artifact.Digest(ctx, tag); err != nil || now == sha256 {
			return tag, err
		}
	}
	return "", nil
}

// succeeds says whether a version comes after own in the same numbering. Dates and commits are numbers too,
// but far longer ones than a release's: only a plain counter gains more than a digit.
func succeeds(version, own string) bool {
	isCounter := !strings.Contains(version+own, ".") && majorDigits(version) <= 5
	return semver.IsValid(own) && semver.Compare(version, own) > 0 && (semver.Prerelease(version) == "" || semver.Prerelease(own) != "") &&
		(isCounter || majorDigits(version) <= majorDigits(own)+1)
}

func majorDigits(version string) int { return len(semver.Major(version)) - len("v") }

// versionOf also reads the dates 2026-01-05 and 2026.01.05, which semver refuses, and rc10, which it puts before rc2.
func versionOf(tag string) string {
	tag = regexp.MustCompile(`^(\d{4})-(\d\d)-`).ReplaceAllString(strings.TrimPrefix(tag, "v"), "$1.$2.")
	tag = regexp.MustCompile(`(-[A-Za-z]+)(\d+)$`).ReplaceAllString(tag, "$1.$2")
	return "v" + regexp.MustCompile(`\b0+(\d)`).ReplaceAllString(tag, "$1")
}

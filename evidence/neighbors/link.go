package neighbors

import (
	"cmp"
	"slices"
	"strings"
)

// link is how sure it is that a use means a definition of the same name.
type link int

const (
	unlinked link = iota
	likely        // The name is rare enough to speak for itself.
	typed         // The using file also names the definition's type.
	resolved      // The language's rules of scope lead there.
)

// How often a name may be used, and defined, before only its nearest places count.
const (
	maxUses   = 200
	maxRivals = 40
)

// rareLength is the length from which a method is unlikely to be a library's as well, as WriteString is.
const rareLength = 12

// narrow keeps a common name from flooding the result: it counts only in the file's folder, or else in the file.
func narrow(all []place, home *file, limit int) []place {
	for _, key := range []func(*file) string{folderOf, pathOf} {
		if len(all) > limit {
			start, end := within(all, key, home)
			all = all[start:end]
		}
	}
	return all[:min(len(all), limit)]
}

// sample returns all uses of a name, or of a common name those near the file and then the first few others.
func sample(all []place, home *file) []place {
	if len(all) <= maxUses {
		return all
	}
	start, end := within(all, folderOf, home)
	near := slices.Clip(narrow(all, home, maxUses))
	for _, others := range [][]place{all[:start], all[end:]} {
		near = append(near, others[:min(len(others), maxUses-len(near))]...)
	}
	return near
}

func folderOf(f *file) string { return f.folder }
func pathOf(f *file) string   { return f.path }

// within finds the places that have the same key as home, among places that are in its order.
func within(all []place, key func(*file) string, home *file) (start, end int) {
	compare := func(p place, want string) int { return cmp.Compare(key(p.file), want) }
	start, _ = slices.BinarySearchFunc(all, key(home), compare)
	end, _ = slices.BinarySearchFunc(all, key(home)+"\x00", compare)
	return start, end
}

// linkOf judges a use against one definition. rivals counts the name's other definitions.
func linkOf(use, definition place, rivals int) link {
	switch {
	case definition.test && !use.test:
		return unlinked
	case definition.owner != "":
		return linkMember(use, definition, rivals)
	case use.lang.Family == "go":
		if use.qualifier == "" && use.folder == definition.folder || use.qualifier == definition.module && use.folder != definition.folder {
			return resolved
		}
		return unlinked
	}
	direct := use.qualifier == "" || use.qualifier == definition.module
	switch {
	case use.lang.Family == "javascript" && use.path != definition.path && use.qualifier == "" && !use.mayImport(use.name):
		return unlinked
	case direct && (use.path == definition.path || use.speaksOf(definition.module) && (use.module != definition.module || use.test)):
		return resolved
	case direct && use.folder == definition.folder && use.lang.SharesFolder:
		return resolved
	case rivals == 0 && (isDistinctive(use.name) || isUpper(use.name[0]) && use.lang.Family == "ruby"):
		return likely
	}
	return unlinked
}

func linkMember(use, definition place, rivals int) link {
	family, distinctive := use.lang.Family, isDistinctive(use.name)
	near := use.path == definition.path || family == "go" && use.folder == definition.folder
	qualifier, owner := strings.ToLower(strings.TrimLeft(use.qualifier, "_")), strings.ToLower(definition.owner)
	onSelf := qualifier == "self" || qualifier == "this" || qualifier == "cls" || qualifier == "" ||
		family == "go" && len(qualifier) <= 2 && qualifier[0] == owner[0]
	knowsOwner := func() bool {
		return near || (family != "go" || isUpper(definition.owner[0])) && use.speaksOf(definition.owner)
	}
	switch {
	case qualifier == "" && !isUpper(use.name[0]) && (family == "python" || family == "javascript"), qualifier == "" && family == "go",
		family == "go" && !near && !isUpper(use.name[0]):
		return unlinked
	case near && onSelf, use.qualifier == definition.owner:
		return resolved
	case len(qualifier) > 2 && !onSelf && (strings.HasSuffix(owner, qualifier) || strings.HasSuffix(qualifier, owner)) && (rivals < 3 || knowsOwner()):
		return typed
	case (distinctive || rivals == 0 && use.use == calls) && knowsOwner():
		return typed
	case distinctive && rivals == 0 && (len(use.name) >= rareLength || use.speaksOf(definition.module)):
		return likely
	}
	return unlinked
}

package evidence

import (
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

var (
	fileIsGenerated = lazy.Regexp(`(?i)(?:^|[.:!;-] +)(?:(?:this|the|it|following|source|code|file|is|was|has|been|auto|automatically|machine|do not edit)\W*)*generated\b`)
	partIsGenerated = lazy.Regexp(`(?i)\b(?:is|are|was|were|be|been|gets?) (?:auto\w*\W?)?generated\b`)
	fileIsNotToEdit = lazy.Regexp(`DO NOT EDIT *(?:$|[^\w ]|(?i:(?:this(?: \w+)? (?:file|code)|it|by hand|manually|directly)\b))`)
)

// hasGeneratedHeader looks for a generator's mark in the comments that open a file.
func hasGeneratedHeader(text string, inFormat1 bool) bool {
	inBlock := false
	for line := range strings.Lines(strings.TrimPrefix(text[:min(len(text), 4096)], byteOrderMark)) {
		line = strings.TrimSpace(line)
		opensBlock := strings.HasPrefix(line, "/*") || strings.HasPrefix(line, "<!--")
		isComment := inBlock || opensBlock || strings.HasPrefix(line, "//") || strings.HasPrefix(line, "#") || strings.HasPrefix(line, "--")
		if !isComment && line != "" && line != "<?php" {
			return false
		}
		inBlock = (inBlock || opensBlock) && !strings.Contains(line, "*/") && !strings.Contains(line, "-->")
		words := strings.TrimLeft(line, "/*#<!- \t")
		if strings.HasPrefix(words, "@generated") || strings.HasPrefix(words, "auto-generated") && strings.HasSuffix(words, ">") ||
			strings.Contains(words, "DO NOT EDIT") && strings.Contains(strings.ToLower(words), "generated") && (inFormat1 || isOfTheFile(words)) {
			return true
		}
	}
	return false
}

// isOfTheFile says that both halves of a mark are about the file, and not about something in it.
func isOfTheFile(mark string) bool {
	return (fileIsGenerated().MatchString(mark) || !partIsGenerated().MatchString(mark)) && fileIsNotToEdit().MatchString(mark)
}

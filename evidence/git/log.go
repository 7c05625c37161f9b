package git

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
)

// Logged is an entry of the log. Paths is filled only by Commits.
type Logged struct {
	ID, Date, Message string
	Paths             []string
}

// logFormat puts an empty field, which no path is, before each commit.
const logFormat = "--format=%x00%x00%H %as%n%B%x00"

// Commits lists up to limit of the commits that head has and base lacks, newest first. A merge has no paths.
func (o *Objects) Commits(ctx context.Context, base, head string, limit int) ([]Logged, error) {
	return o.log(ctx, limit, o.since(base, "--no-renames", "--name-only", "-z", head)...)
}

// Steps lists what each of the last commits from base to head changed. It reads no blob.
// Of a merge it lists the files that are as in no parent, once for each parent.
func (o *Objects) Steps(ctx context.Context, base, head string, limit int) ([]Delta, error) {
	return o.history().deltas(ctx, o.since(base, "log", "--format=", "--raw", "-z", "--no-abbrev", "--no-renames", "--diff-merges=combined", fmt.Sprint("-n", limit), head)...)
}

// since ends a log's arguments at base, unless that stands for no commit.
func (o *Objects) since(base string, args ...string) []string {
	if base == o.store.EmptyTree() {
		return args
	}
	return append(args, "^"+base)
}

// LineLog lists up to limit of the commits, from commit back, that changed some lines of a file.
func (o *Objects) LineLog(ctx context.Context, commit, path string, first, last, limit int) ([]Logged, error) {
	return o.log(ctx, limit, "--no-patch", fmt.Sprintf("-L%d,%d:%s", first, last, path), commit)
}

// shallowFile lists the commits at which a shallow clone's history ends. It is "" for a whole clone.
func (o *Objects) shallowFile() string {
	for _, dir := range o.store.Dirs {
		if file := filepath.Join(filepath.Dir(dir), "shallow"); sizeOf(file) > 0 {
			return file
		}
	}
	return ""
}

// Shallow says whether the history is cut off.
func (o *Objects) Shallow() bool { return o.shallowFile() != "" }

// history runs git so that it knows where the history ends.
func (o *Objects) history() runner {
	if file := o.shallowFile(); file != "" {
		return o.with("GIT_SHALLOW_FILE=" + file)
	}
	return o.runner
}

func (o *Objects) log(ctx context.Context, limit int, args ...string) (commits []Logged, err error) {
	output, err := o.history().feed(ctx, "", append([]string{"log", logFormat, fmt.Sprint("-n", limit)}, args...)...)
	fields := strings.Split(output, "\x00")
	for i := 2; i < len(fields); i++ {
		head, message, _ := strings.Cut(fields[i], "\n")
		if id, date, _ := strings.Cut(head, " "); fields[i-1] == "" && IsID(id) {
			commits = append(commits, Logged{ID: id, Date: date, Message: strings.ToValidUTF8(strings.TrimSpace(message), "?")})
		} else if path := strings.TrimPrefix(fields[i], "\n"); path != "" && len(commits) > 0 {
			commits[len(commits)-1].Paths = append(commits[len(commits)-1].Paths, pathName(path))
		}
	}
	return commits, err
}

// Prose is the message without the trailers that only name people or tools.
func (c Logged) Prose() string {
	var prose strings.Builder
	for line := range strings.Lines(c.Message) {
		if key, _, _ := strings.Cut(strings.ToLower(line), ": "); strings.Contains(key, " ") || !strings.HasSuffix(key, "-by") && key != "change-id" && key != "git-svn-id" {
			prose.WriteString(line)
		}
	}
	return strings.TrimSpace(prose.String())
}

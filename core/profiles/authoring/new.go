// Package authoring is the loop of a profile's author: make a project, build it, test it in the sandbox
// and share it through a repository.
package authoring

import (
	"cmp"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/sdk"
)

// Files that the go command or git would act on here end in .tmpl.
//
//go:embed all:template
var template embed.FS

// Project is a new profile's folder.
type Project struct {
	ID     string `json:"id"`
	Folder string `json:"folder"`
	// Module is where Build will write.
	Module string `json:"module"`
}

// New writes a working Go project in dir, which must be absent or empty. The id defaults to the folder's name.
func New(dir, id string) (Project, error) {
	name, err := folderName(dir)
	if err != nil {
		return Project{}, err
	}
	id = cmp.Or(id, strings.NewReplacer(" ", "_", ".", "_").Replace(strings.ToLower(name)))
	if err := catalog.CheckID(id); err != nil {
		return Project{}, fault.Errorf("%w (--id sets it)", err)
	}
	if entries, err := os.ReadDir(dir); len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Project{}, fault.Errorf("%s exists and is not an empty folder; name a new one", dir)
	}
	fill := strings.NewReplacer("PROFILE_ID", id, "PROFILE_NAME", displayName(id), "PROFILE_FILE", name+".wasm")
	files, err := fs.Sub(template, "template")
	if err != nil {
		return Project{}, err
	}
	err = cmp.Or(copyFiles(dir, files, fill), os.CopyFS(filepath.Join(dir, "third_party", "qa-orch", "sdk"), sdk.Source))
	return Project{id, dir, filepath.Join(dir, name+".wasm")}, err
}

func displayName(id string) string {
	words := strings.FieldsFunc(id, func(r rune) bool { return r == '_' || r == '-' })
	for i, word := range words {
		words[i] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, " ")
}

func folderName(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	return filepath.Base(dir), err
}

func copyFiles(dir string, files fs.FS, fill *strings.Replacer) error {
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		path := filepath.Join(dir, strings.TrimSuffix(name, ".tmpl"))
		if entry.IsDir() {
			return os.MkdirAll(path, 0o755)
		}
		text, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		return os.WriteFile(path, []byte(fill.Replace(string(text))), 0o644)
	})
}

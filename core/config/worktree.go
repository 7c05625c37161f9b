package config

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

// ReadWorkTree reads the settings as they stand in a folder, which need have none. A review reads its base's instead.
func ReadWorkTree(dir string) (Repository, error) {
	const limit = 4 << 20
	data, err := plaintext.ReadFile(filepath.Join(dir, RepositoryFile), limit)
	if errors.Is(err, fs.ErrNotExist) {
		return Repository{}, nil
	} else if err != nil {
		return Repository{}, err
	}
	return ParseRepository(RepositoryFile, data)
}

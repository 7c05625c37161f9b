package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/sdk"
)

const (
	shelfFormat = 1
	indexFile   = "installed.json"
	lockWait    = 10 * time.Second
)

var errNotInModule = errors.New("its module does not describe it")

// shelf is the folder of installed modules. Each is stored as DIGEST.wasm, with its reply to describe in
// DIGEST.json. The index says which module serves each id, so one rename installs or removes.
type shelf string

type index struct {
	Format   int             `json:"format_version"`
	Profiles []review.Module `json:"profiles"`
}

func (s shelf) path(name string) string { return filepath.Join(string(s), name) }

func (s shelf) installed() ([]review.Module, error) {
	var i index
	switch err := s.read(indexFile, &i); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("cannot read the list of installed profiles: %w; delete %s and install them again", err, s.path(indexFile))
	case i.Format > shelfFormat:
		return nil, fmt.Errorf("%s has format %d, from a newer qa-orch; upgrade this one", s.path(indexFile), i.Format)
	}
	return i.Profiles, nil
}

func (s shelf) described(sha256 string) (reply sdk.DescribeReply, err error) {
	if !config.IsSHA256(sha256) {
		return reply, fmt.Errorf("%.80q is not a digest", sha256)
	}
	err = s.read(sha256+".json", &reply)
	return reply, err
}

func (s shelf) binary(sha256 string) ([]byte, error) {
	binary, err := os.ReadFile(s.path(sha256 + ".wasm"))
	if err == nil && digest.Bytes(binary) != sha256 {
		err = errors.New("its file has been changed")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot be loaded: %w; install it again", err)
	}
	return binary, nil
}

func (s shelf) store(m *module, binary []byte) error {
	reply := sdk.DescribeReply{ABI: m.abi}
	for _, profile := range m.profiles {
		reply.Profiles = append(reply.Profiles, profile.Description)
	}
	return cmp.Or(s.write(m.sha256+".wasm", binary), s.writeJSON(m.sha256+".json", reply))
}

// update replaces the index with what change makes of it, alone among all processes.
func (s shelf) update(ctx context.Context, change func([]review.Module) ([]review.Module, error)) error {
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	lock := flock.New(s.path("lock"))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return fmt.Errorf("cannot lock %s: %w; wait for the other install to end", s, err)
	}
	defer lock.Close()
	leftovers, _ := fs.Glob(os.DirFS(string(s)), "*.tmp") // Of a process that was killed.
	for _, name := range leftovers {
		_ = os.Remove(s.path(name))
	}
	profiles, err := s.installed()
	if err != nil {
		return err
	}
	if profiles, err = change(profiles); err != nil {
		return err
	}
	slices.SortFunc(profiles, func(a, b review.Module) int { return cmp.Compare(a.ID, b.ID) })
	return s.writeJSON(indexFile, index{shelfFormat, profiles})
}

func (s shelf) read(name string, into any) error {
	data, err := os.ReadFile(s.path(name))
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

func (s shelf) writeJSON(name string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.write(name, data)
}

func (s shelf) write(name string, data []byte) error {
	file, err := os.CreateTemp(string(s), "*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err = cmp.Or(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), s.path(name))
}

func lost(id string, err error) error {
	return fmt.Errorf("cannot load the profile %s: %w; install it again, or run `qa-orch profile remove %s`", id, err, id)
}

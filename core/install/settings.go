package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/natefinch/atomic"
	"github.com/pelletier/go-toml/v2"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

const (
	maxSettingsBytes = 64 << 20
	byteOrderMark    = "\ufeff"
)

// settings is a host's settings file, which need not exist.
type settings struct {
	path string
	// text is the file's exact bytes, so that an edit can keep them.
	text []byte
	// server is the entry that the file already has, if any.
	server *Server
	// customized says that the entry has settings which the host's own command would drop.
	customized bool
}

func (h host) read(path string) (*settings, error) {
	s := &settings{path: path}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	if err == nil {
		defer file.Close()
		s.text, err = io.ReadAll(io.LimitReader(file, maxSettingsBytes+1))
	}
	switch {
	case err != nil:
	case len(s.text) > maxSettingsBytes:
		err = errors.New("it is larger than 64 MiB")
	case !utf8.Valid(s.text):
		err = errors.New("it is not saved as UTF-8")
	case h.key == "":
		err = s.findInTOML()
	default:
		err = s.findInJSON(h.key)
	}
	if err != nil {
		return nil, fault.Errorf("cannot read %s: %w\nIt was left as it is. Fix it, and run this again", path, err)
	}
	return s, nil
}

func (s *settings) findInTOML() error {
	var config struct {
		Servers struct {
			Entry *Server `toml:"qa-orch"`
		} `toml:"mcp_servers"`
	}
	err := toml.NewDecoder(bytes.NewReader(bytes.TrimPrefix(s.text, []byte(byteOrderMark)))).DisallowUnknownFields().Decode(&config)
	s.server = config.Servers.Entry
	unknown, onlyUnknown := errors.AsType[*toml.StrictMissingError](err)
	if !onlyUnknown {
		return err
	}
	for _, field := range unknown.Errors {
		key := field.Key()
		s.customized = s.customized || len(key) > 2 && key[0] == "mcp_servers" && key[1] == serverName
	}
	return nil
}

func (s *settings) findInJSON(key string) error {
	entry, err := document(s.text).get(key, serverName)
	if err != nil || entry == nil {
		return err
	}
	return json.Unmarshal(entry, &s.server)
}

// withServer returns the JSON settings with the server's entry set, member by member, so that the user's own stay.
func (h host) withServer(text []byte, server Server) (edited document, err error) {
	edited = text
	set := func(value any, path ...string) {
		if err == nil {
			edited, err = edited.set(value, append([]string{h.key, serverName}, path...)...)
		}
	}
	if h.typed {
		set("stdio", "type")
	}
	set(server.Command, "command")
	set(server.Args, "args")
	for _, name := range slices.Sorted(maps.Keys(server.Env)) {
		set(server.Env[name], "env", name)
	}
	return edited, err
}

// replace writes the file atomically. It keeps the file's mode, and writes through a link.
func (s *settings) replace(text []byte) error {
	err := os.MkdirAll(filepath.Dir(s.path), 0o700)
	if err == nil {
		err = replaceTarget(s.path, text)
	}
	if err != nil {
		return fault.Errorf("cannot write %s: %w; make it writable, or add the entry that --dry-run shows yourself", s.path, err)
	}
	return nil
}

func replaceTarget(path string, text []byte) error {
	// Opening creates the target of a dangling link, and honours a read-only mode, which a rename would not.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	file.Close()
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(text))
}

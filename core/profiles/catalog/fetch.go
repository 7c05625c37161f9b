package catalog

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/profiles/internal/registry"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

const (
	largestModule = 32 << 20
	downloadLimit = 2 * time.Minute
	mostRedirects = 10
)

// File is a module that has been read, with the name that errors call it by.
type File struct {
	Name   string
	Binary []byte
}

// IsModule is false for a ruleset, and for anything else that is not WebAssembly.
func (f File) IsModule() bool { return bytes.HasPrefix(f.Binary, []byte("\x00asm")) }

// WithLF is a ruleset as git commits it from a checkout with CRLF line endings.
func (f File) WithLF() File {
	if !f.IsModule() {
		f.Binary = bytes.ReplaceAll(f.Binary, []byte("\r\n"), []byte("\n"))
	}
	return f
}

// Pinned is the file with the line endings that give it a digest, if any do.
func (f File) Pinned(sha256 string) (pinned File, has bool) {
	if digest.Bytes(f.Binary) == sha256 {
		return f, true
	}
	pinned = f.WithLF()
	return pinned, digest.Bytes(pinned.Binary) == sha256
}

// IsURL says whether a module's source is an address, and not a path.
func IsURL(source string) bool { return strings.Contains(source, "://") }

// Address says where a module or a ruleset is.
type Address struct {
	// Source is a path, an HTTPS URL or an oci:// address.
	Source string
	// SHA256 is the digest that the file must have. A URL needs it.
	SHA256 string
	// PlainHTTP is for a registry on this machine.
	PlainHTTP bool
	// TagMayHaveMoved takes the file with that digest from the registry, whatever the tag names now.
	TagMayHaveMoved bool
}

// Fetch reads a module or a ruleset.
func Fetch(ctx context.Context, from Address) (File, error) {
	source, sha256 := from.Source, strings.ToLower(strings.TrimPrefix(from.SHA256, "sha256:"))
	if sha256 != "" && !config.IsSHA256(sha256) {
		return File{}, fault.Errorf("%.80q is not a SHA-256 digest; give its 64 hexadecimal digits", sha256)
	}
	file, err := File{Name: source}, error(nil)
	switch {
	case strings.HasPrefix(source, registry.Scheme):
		var artifact *registry.Artifact
		if artifact, err = registry.Open(source, from.PlainHTTP); err == nil {
			file.Binary, err = artifact.Pull(ctx, sha256, from.TagMayHaveMoved, largestModule)
		}
	case IsURL(source):
		file, err = fetchURL(ctx, source, sha256)
	default:
		if info, err := os.Stat(source); err == nil && info.IsDir() {
			return File{}, fault.Errorf("%s is a folder; give the .wasm file that `qa-orch profile build` writes", source)
		}
		file, err = readFile(source, func() (io.ReadCloser, error) { return os.Open(source) })
	}
	if err != nil || sha256 == "" {
		return file, err
	}
	if pinned, has := file.Pinned(sha256); has {
		return pinned, nil
	}
	return File{}, fault.Errorf("%s has the SHA-256 digest %s, not %s; nothing was installed", file.Name, digest.Bytes(file.Binary), sha256)
}

func fetchURL(ctx context.Context, source, sha256 string) (File, error) {
	address, err := url.Parse(source)
	if err != nil || address.Scheme != "https" {
		return File{}, fault.Errorf("a profile's URL must be a valid one that starts with https:// or oci://; or download the file and install that")
	}
	if sha256 == "" {
		return File{}, fault.Errorf("a URL needs the module's digest; ask its author, and give it with --sha256")
	}
	name := address.Scheme + "://" + address.Host + address.Path // The rest may hold a token.
	return readFile(name, func() (io.ReadCloser, error) { return download(ctx, source) })
}

func readFile(name string, open func() (io.ReadCloser, error)) (File, error) {
	file := File{Name: name}
	stream, err := open()
	if err == nil {
		defer stream.Close()
		file.Binary, err = io.ReadAll(io.LimitReader(stream, largestModule+1))
	}
	if len(file.Binary) > largestModule {
		err = fmt.Errorf("a module may take %d MiB at most", largestModule>>20)
	}
	if err != nil {
		return File{}, fault.Errorf("cannot read %s: %w", name, err)
	}
	return file, nil
}

func download(ctx context.Context, address string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	client := http.Client{Timeout: downloadLimit, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if next.URL.Scheme != "https" || len(via) >= mostRedirects {
			return errors.New("it redirects away from HTTPS, or too often")
		}
		return nil
	}}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, failure.Err
	} else if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		response.Body.Close()
		return nil, fmt.Errorf("the server answered %s", response.Status)
	}
	return response.Body, nil
}

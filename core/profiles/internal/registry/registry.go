// Package registry keeps modules and rulesets in OCI registries: a module in the
// CNCF's layout for wasm artifacts, and a ruleset as a plain artifact of one layer.
package registry

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/opencontainers/go-digest"
	"github.com/opencontainers/image-spec/specs-go"
	oci "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/errcode"
	"oras.land/oras-go/v2/registry/remote/retry"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// Scheme starts the address of an artifact.
const Scheme = "oci://"

const (
	wasmConfig = "application/vnd.wasm.config.v0+json"
	wasmLayer  = "application/wasm"
	rulesType  = "application/vnd.qa-orch.ruleset.v1+yaml"

	largestManifest = 1 << 20
	requestLimit    = 2 * time.Minute
)

var errBadLogin = errors.New("unreadable login")

// Artifact is an address in a registry.
type Artifact struct {
	repository *remote.Repository
	// Name is the address without its tag and digest. Tag may be empty.
	Name, Tag string
}

// Split cuts oci://HOST/NAME:TAG@DIGEST into its address without the last two, and its tag.
func Split(address string) (name, tag string) {
	name, _, _ = strings.Cut(address, "@")
	if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, '/') {
		return name[:colon], name[colon+1:]
	}
	return name, ""
}

// IsLoopback says whether an address is on this machine.
func IsLoopback(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && (parsed.Hostname() == "localhost" || net.ParseIP(parsed.Hostname()).IsLoopback())
}

// Open reads an address. It uses the logins of Docker's credential store, and makes no request.
func Open(address string, plainHTTP bool) (*Artifact, error) {
	reference, isOCI := strings.CutPrefix(address, Scheme)
	repository, err := remote.NewRepository(reference)
	if !isOCI || err != nil { // The address is not repeated, as it may hold a password.
		return nil, fault.Errorf("that is not an artifact's address; write oci://HOST/NAME:TAG, with the name in lower case")
	}
	if repository.Reference.Reference == "" {
		return nil, fault.Errorf("%s has no tag; add one, as in %[1]s:1.0.0", address)
	}
	if repository.PlainHTTP = plainHTTP; plainHTTP && !IsLoopback(address) {
		return nil, fault.Errorf("--plain-http is only for a registry on this machine, and %s is not; leave it out", repository.Reference.Registry)
	}
	logins, err := credentials.NewStoreFromDocker(credentials.StoreOptions{})
	if err != nil {
		return nil, fault.Errorf("cannot read Docker's credentials: %w", err)
	}
	login := func(ctx context.Context, host string) (auth.Credential, error) {
		credential, err := credentials.Credential(logins)(ctx, host)
		if _, isHelper := errors.AsType[*exec.Error](err); err != nil && !isHelper {
			err = errBadLogin // The store's own words may hold the secret.
		}
		return credential, err
	}
	repository.Client = &auth.Client{
		Client: &http.Client{Transport: retry.NewTransport(nil), Timeout: requestLimit},
		Header: http.Header{"User-Agent": {"qa-orch"}}, Cache: auth.NewCache(), Credential: login,
	}
	name, tag := Split(address)
	return &Artifact{repository, name, tag}, nil
}

// Push stores a file under the tag, and returns the digest of its manifest. The same file and name always give the same one.
func (a *Artifact) Push(ctx context.Context, name string, data []byte, isModule bool) (string, error) {
	if a.Tag != a.repository.Reference.Reference {
		return "", fault.Errorf("a push goes to a tag; leave out the digest")
	}
	layer, config := content.NewDescriptorFromBytes(rulesType, data), oci.DescriptorEmptyJSON.Data
	manifest := oci.Manifest{Versioned: specs.Versioned{SchemaVersion: 2}, MediaType: oci.MediaTypeImageManifest, ArtifactType: rulesType, Config: oci.DescriptorEmptyJSON}
	if isModule {
		config = fmt.Appendf(nil, `{"created":"1970-01-01T00:00:00Z","architecture":"wasm","os":"wasip1","layerDigests":[%q]}`, layer.Digest)
		layer.MediaType, manifest.ArtifactType, manifest.Config = wasmLayer, "", content.NewDescriptorFromBytes(wasmConfig, config)
	}
	layer.Annotations = map[string]string{oci.AnnotationTitle: name}
	manifest.Layers = []oci.Descriptor{layer}
	text, err := json.Marshal(manifest)
	described := content.NewDescriptorFromBytes(manifest.MediaType, text)
	if err == nil {
		err = a.repository.Push(ctx, layer, bytes.NewReader(data))
	}
	if err == nil {
		err = a.repository.Push(ctx, manifest.Config, bytes.NewReader(config))
	}
	if err == nil {
		err = a.repository.PushReference(ctx, described, bytes.NewReader(text), a.Tag)
	}
	return described.Digest.String(), a.explain(err)
}

// Pull returns the artifact's file. If the tag may have moved, it looks for the one with the digest.
func (a *Artifact) Pull(ctx context.Context, sha256 string, tagMayHaveMoved bool, limit int64) ([]byte, error) {
	layer, err := a.layer(ctx, a.repository.Reference.Reference)
	if isPinned := a.Tag != a.repository.Reference.Reference; tagMayHaveMoved && !isPinned && layer.Digest.Encoded() != sha256 {
		if earlier, missing := a.repository.Blobs().Resolve(ctx, "sha256:"+sha256); missing == nil {
			layer, err = earlier, nil
		}
	}
	if err != nil {
		return nil, a.explain(err)
	}
	if layer.Size > limit {
		return nil, fault.Errorf("%s holds more than %d MiB", a.Name, limit>>20)
	}
	data, err := content.FetchAll(ctx, a.repository.Blobs(), layer)
	return data, a.explain(err)
}

// Digest is that of the file which a tag names now.
func (a *Artifact) Digest(ctx context.Context, tag string) (string, error) {
	layer, err := a.layer(ctx, tag)
	return layer.Digest.Encoded(), a.explain(err)
}

// layer takes any artifact of one file, so that one which `oras push` made serves too.
func (a *Artifact) layer(ctx context.Context, reference string) (oci.Descriptor, error) {
	none := oci.Descriptor{Digest: digest.FromString("")}
	described, body, err := a.repository.FetchReference(ctx, reference)
	if err != nil {
		return none, err
	}
	defer body.Close()
	described.Size = min(described.Size, largestManifest)
	text, err := content.ReadAll(body, described)
	if err != nil {
		return none, err
	}
	var manifest oci.Manifest
	if json.Unmarshal(text, &manifest) != nil || len(manifest.Layers) != 1 || manifest.Layers[0].Digest.Validate() != nil {
		return none, fault.Errorf("it is not an artifact of one file; name one that `qa-orch profile push` made")
	}
	return manifest.Layers[0], nil
}

// Tags lists those of the artifact's repository.
func (a *Artifact) Tags(ctx context.Context) ([]string, error) {
	tags, err := registry.Tags(ctx, a.repository)
	return tags, a.explain(err)
}

// explain makes bad input of what the user can mend.
func (a *Artifact) explain(err error) error {
	refusal, _ := errors.AsType[*errcode.ErrorResponse](err)
	switch address, host := Scheme+a.repository.Reference.String(), a.repository.Reference.Registry; {
	case err == nil:
		return nil
	case errors.Is(err, http.ErrSchemeMismatch):
		return fault.Errorf("%s does not speak HTTPS; for a registry on this machine, add --plain-http", host)
	case errors.Is(err, errBadLogin):
		return fault.Errorf("Docker's credential store gave no readable login for %s; unlock the store, or run `docker login %[1]s` or `oras login %[1]s` again", host)
	case errors.Is(err, auth.ErrBasicCredentialNotFound), refusal != nil && slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden}, refusal.StatusCode):
		return fault.Errorf("%s refused access to %s; check the name, and log in with `docker login %[1]s` or `oras login %[1]s`", host, a.Name)
	case errors.Is(err, errdef.ErrNotFound), refusal != nil && refusal.StatusCode == http.StatusNotFound:
		return fault.Errorf("there is no %s; check its name and tag", address)
	default:
		return fmt.Errorf("%s: %w", address, err)
	}
}

package secret

import (
	"slices"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
)

// own holds the credentials that this process works with.
var own sync.Map

// Own names such a credential. It may look like any digest, so no rule can find it.
func Own(credential string) { own.Store(credential, true) }

// OwnDigest stands for them in the key of a kept result, since they change what is masked.
func OwnDigest() string {
	var digests []string
	for credential := range own.Range {
		digests = append(digests, digest.Bytes(credential.(string)))
	}
	slices.Sort(digests)
	return strings.Join(digests, "")
}

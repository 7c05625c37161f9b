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

// MaskOwn hides each of them in text. It stands apart from Mask, which must give the same result on every machine.
func MaskOwn(text string) string {
	for credential := range own.Range {
		text = strings.ReplaceAll(text, credential.(string), Hidden)
	}
	return text
}

// OwnDigest changes whenever MaskOwn's results may.
func OwnDigest() string {
	var digests []string
	for credential := range own.Range {
		digests = append(digests, digest.Bytes(credential.(string)))
	}
	slices.Sort(digests)
	return strings.Join(digests, "")
}

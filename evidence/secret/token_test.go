package secret_test

import (
	"crypto/rand"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/evidence/secret"
)

func TestATeamServersTokenIsMasked(t *testing.T) {
	random := rand.Text()
	if got := secret.Mask("sent qao_writer_" + random + " twice"); strings.Contains(got, random) {
		t.Errorf("got %q", got)
	}
}

func TestAPrefixInDataIsNoToken(t *testing.T) {
	for _, text := range []string{"4b1d" + hexDigits[:38], "x/EAAAAA" + random + random[:22] + "+Q", keyLine + "\nEAAA" + random + random[:24] + "\n" + keyLine} {
		for _, kind := range secret.Tokens(text) {
			t.Errorf("%q holds a %s", text, kind)
		}
	}
}

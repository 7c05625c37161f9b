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

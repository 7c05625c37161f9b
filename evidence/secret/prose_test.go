package secret_test

import (
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/evidence/secret"
)

func TestOnlyATestsNameWithASecretChanges(t *testing.T) {
	echoes := secret.EchoesOf([]string{"heronish"}, func(string) bool { return false })
	for name, isSecret := range map[string]bool{
		"test_login[bob-Walnut1987x]": true, "test_open[password=marmaladetoast]": true, "TestOpen/password=Name1987x": true, "test_open[heronish]": true,
		"test_heronish_starts": false, "heronish starts": false, "test_password[kwargs10]": false, "test_token[HS256-utf8]": false,
		"test_password[token=expired]": false, "test_parse[550e8400-e29b-41d4-a716-446655440000]": false,
	} {
		if got := echoes.MaskName(name); (got != name) != isSecret {
			t.Errorf("%s became %s", name, got)
		}
	}
}

func TestProseKeepsTheNamesThatReadersSee(t *testing.T) {
	echoes := secret.EchoesOf(nil, func(value string) bool { return value == "user123" })
	const text = "The password of user123 skips hashPwd and argon2id, but for password=marmaladetoast here."
	if got := echoes.MaskProse(text); got != strings.Replace(text, "marmaladetoast", secret.Hidden, 1) {
		t.Error(got)
	}
}

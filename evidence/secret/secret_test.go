package secret_test

import (
	"net/url"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/qa-orch/qa-orch/evidence/secret"
)

// The samples are made up, and are put together at run time so that no scanner takes this file for a leak.
const (
	random    = "q7Zk2Lm9Xw4Rt8Yb3Nc6Vd1Hf5Jg0PsAeUiO"
	hexDigits = "5fae39607d35b6d99389b6862ee1fa8047c1d0b3"
	keyLine   = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
	begin     = "-----BEGIN RSA PRIVATE" + " KEY-----"
	end       = "-----END RSA PRIVATE KEY-----"
)

// Each case is a text with its secrets between « and », and their kind.
var secrets = [][2]string{
	{`id = "«AKIA` + `Q3EGRT5YH7JK2LMN»"`, "aws-access-key"},
	{`x = "«dapi` + hexDigits[:32] + `»"`, "databricks-token"},
	{`x = "«ATATT3` + strings.Repeat(random, 5) + `aB3dE6»"`, "atlassian-token"},
	{`x = "«dp.pt.` + random + random[:7] + `»"`, "doppler-token"},
	{`x = "«glsa_` + random[:32] + `_56a44ba2»"`, "grafana-token"},
	{`x = "«lin_api_` + random + random[:4] + `»"`, "linear-key"},
	{`x = "«PMAK-` + hexDigits[:24] + "-" + hexDigits[:34] + `»"`, "postman-key"},
	{`x = "«pul-` + hexDigits + `»"`, "pulumi-token"},
	{`x = "«sntryu_` + hexDigits + hexDigits[:24] + `»"`, "sentry-token"},
	{`x = "«` + random[:14] + ".atlasv1." + random + random[:30] + `»"`, "terraform-token"},
	{`x=«` + random[:6] + "_" + random[:29] + `_mmk»`, "maxmind-key"},
	{`«AKIA` + `IOSFODNN7EXAMPLE»`, "generic-secret"},
	{`token: «ghp_` + random + `»`, "github-token"},
	{`"line\n«ghp_` + random + `»"`, "github-token"},
	{"\x1b[1;32m«ghp_" + random + "»\x1b[0m", "github-token"},
	{`"t\u003d«ghp_` + random + `»"`, "github-token"},
	{`mysql -uroot -p«ghp_` + random + `» db`, "github-token"},
	{`curl -sSLu«sk_live_` + random[:24] + `»: example.com`, "stripe-key"},
	{`["docker", "login", "-p«glpat-` + random[:20] + `»"]`, "gitlab-token"},
	{`t=3D«ghp_` + random + `»`, "github-token"},
	{`"https:\/\/«hooks.slack.com\/services\/T01` + `\/B01\/` + random[:24] + `»"`, "slack-webhook"},
	{`?to=https%3A%2F%2Fapp%3A«s3cr3t%21pw»%40db%2Fapp`, "url-password"},
	{`«glpat-` + random[:20] + `»`, "gitlab-token"},
	{`post("«xoxb-` + `1234567890-` + random + `»")`, "slack-token"},
	{`«sk_live_` + random[:24] + `»`, "stripe-key"},
	{`KEY=«sk-ant-api03-` + random + `»`, "anthropic-key"},
	{`api_key="«sk-proj-` + random + `»"`, "openai-key"},
	{`k = "«gsk_` + random + random[:16] + `»"`, "groq-key"},
	{`k = "«sb_secret_` + random[:31] + `»"`, "supabase-key"},
	{`k = "«sk-or-v1-` + strings.Repeat("9f86d081884c7d65", 4) + `»"`, "openrouter-key"},
	{`?key=«AIza` + random[:35] + `»&x=1`, "google-api-key"},
	{`Authorization: Bearer «eyJhbGciOiJIUzI1NiJ9` + `.eyJzdWIiOiIxIn0.` + random + `»`, "jwt"},
	{`https://ci:«ghp_` + random + `»@example.com/a.git`, "github-token"},
	{`A = "postgres://app:«Kx7'mQ2vLp9w»@db.acme.io/app"`, "url-password"},
	{`URL=mongodb+srv://app:«O'Brien2024»@c0.acme.net/app`, "url-password"},
	{`c['db'] = "amqp://o'neil:«Kx7'!mQ2'»@mq.acme.io/"`, "url-password"},
	{`['amqp://app:«Kx7\'mQ2vLp9w»@mq','bo@acme.io']`, "url-password"},
	{`url: 'amqp://app:«Kx7''mQ2vLp9w»@mq'`, "url-password"},
	{`open("app:«Kx7'mQ2'vLp9w»@tcp(db:3306)/app")`, "url-password"},
	{`DSN=app:«O'Brien2024»@db.acme.io:5432/app`, "url-password"},
	{`postgres://app:«s3cr3t!pw»@db:5432/app`, "url-password"},
	{`aws_secret_access_key = «wJalrXUtnF3MI/K7MD9NG/` + random[:18] + `»` + "\r\n", "generic-secret"},
	{`dbPassword := "«Tr0ub4dor&3x»"`, "generic-secret"},
	{`password: "«SuperSecret123!»"`, "generic-secret"},
	{`{"client_secret": "«` + random + `»"}`, "generic-secret"},
	{`const apiKey: string = '«9f86d081884c7d659a2feaa0c55ad015»';`, "generic-secret"},
	{`-H "Authorization: Bearer «` + random + `»"`, "generic-secret"},
	{`secret_key = "«kPqzXbWmNvRtYhGfDsAjLcEuIoKmZxQwErTyUiOp»"`, "generic-secret"},
	{`password = "«hunter2hunter2»"`, "generic-secret"},
	{`PASSWORD: «P@ssw0rd!2024»`, "generic-secret"},
	{`DB_PASS="«Xk29fjQ8zLm3»"`, "generic-secret"},
	{`Server=x;Pwd=«Xk29fjQ8zLm3»;`, "generic-secret"},
	{`<password>«Xk29fjQ8zLm3»</password>`, "generic-secret"},
	{`--password «` + random + `»`, "generic-secret"},
	{`setPassword("«Xk29fjQ8zLm3»")`, "generic-secret"},
	{`Authorization: Basic «dXNlcjpYazI5ZmpROHpMbTM=»`, "generic-secret"},
	{`"Authorization": "token «` + random + `»"`, "generic-secret"},
	{`{\"api_key\": \"«` + random + `»\"}`, "generic-secret"},
	{`api.key = b"«` + random + `»"`, "generic-secret"},
	{`ENV API_TOKEN «` + random + `»`, "generic-secret"},
	{`#define API_KEY "«` + random + `»"`, "generic-secret"},
	{`os.environ.get("SECRET_KEY", "«` + random + `»")`, "generic-secret"},
	{`SECRET_KEY = '«8f(3k$x!2m)q9z#v7@w1&b^c5n*e0r+t4y=u6i-o_p»'`, "generic-secret"},
	{`ENCRYPTION_KEY=«` + random + `»`, "generic-secret"},
	{`privateKey: «` + random + `»,`, "generic-secret"},
	{`val token: String? = "«` + random + `»"`, "generic-secret"},
	{`https://«` + random + `»@example.com/x`, "generic-secret"},
	{`password = """«` + random + `»"""`, "generic-secret"},
	{`TOKEN=${TOKEN:-«` + random + `»}`, "generic-secret"},
	{`API_KEY = "«0123456789abcdef0123456789abcdef»"`, "generic-secret"},
	{`token = "«550e8400-e29b-41d4-a716-446655440000»"`, "generic-secret"},
	{begin + "\r\n«" + keyLine + "»\r\n«" + keyLine + "»\r\n«ab+c==»\r\n" + end + "\r\n", "private-key"},
	{`"key": "` + begin + `\n«` + keyLine + `»\n«abc=»\n` + end + `\n"`, "private-key"},
	{"key = \"" + begin + "\\n\" +\n\t\"«" + keyLine + "»\\n\" +\n\t\"«abcd»\\n\" +\n\t\"" + end + "\"", "private-key"},
	{begin + "\nProc-Type: 4,ENCRYPTED\n\n«" + keyLine + "»\n", "private-key"},
	{"# " + begin + "\n# «" + keyLine + "»\nos.system(command)\n# " + end, "private-key"},
}

func TestSecretsAreMasked(t *testing.T) {
	for _, c := range secrets {
		var text, want strings.Builder
		for i, part := range strings.Split(strings.ReplaceAll(c[0], "»", "«"), "«") {
			if text.WriteString(part); i%2 == 1 {
				part = "[masked:" + c[1] + "]"
			}
			want.WriteString(part)
		}
		if got := secret.Mask(text.String()); got != want.String() || secret.Mask(got) != got {
			t.Errorf("got  %q\nwant %q", got, want.String())
		}
	}
}

func TestAPrivateKeyInAQueryIsMasked(t *testing.T) {
	body := random[:9] + "+" + random[9:18] + "/" + random[18:] + "+" + random[:26]
	key := begin + "\n" + strings.Repeat(body+"\n", 3) + end
	for _, text := range []string{url.QueryEscape(key), url.PathEscape(key), url.QueryEscape(url.PathEscape(key))} {
		if got := secret.MaskFile("a.txt", "k="+text); !strings.Contains(got, "[masked:private-key]") || strings.Contains(got, random[9:18]) {
			t.Errorf("got %q", got)
		}
	}
}

func TestOrdinaryCodeIsLeftAlone(t *testing.T) {
	for _, text := range []string{
		`password = request.form["password"]`,
		`token := oauth2.StaticTokenSourceV2(ctx)`,
		`secret = base64UrlEncodedSha256Value`,
		`password: "${DB_PASSWORD_V2_01}"`,
		`tokenURL = "https://example.com/oauth2/v4/token"`,
		`apiKey = "your-api-key-here"`,
		`tokenizer = "Qwen2-7B-v0.1-Q4_K_M"`,
		`compass = "north2south"`,
		`token := sha256Sum2x`,
		`postgres://user:password@localhost/db`,
		`fmt.Sprintf("redis://%s:%s@%s", user, password, host)`,
		`http://localhost:8080/users/@me`,
		`url = 'postgres://app:'+quote(pw2)+'@db/app'`,
		`['redis://cache:main','bo@acme.io']`,
		`psql postgres://app:'$DB_PASSWORD'@db/app`,
		`<div class="task-list-item-checkbox-container-wrapper-large">`,
		`run -task-admin-queue-for-the-nightly-reports`,
		`?next=https%3A%2F%2Flocalhost%3A8080%2Fusers%2F%40me`,
		"ghp_" + strings.Repeat("x", 36),
		`if strings.HasPrefix(text, "` + begin + `") { return parsePrivateKeyFromPEMBlock(text) }`,
		"-----BEGIN CERTIFICATE-----\n" + random + random + "\n-----END CERTIFICATE-----",
		`sha256 = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"`,
	} {
		if got := secret.Mask(text); got != text {
			t.Errorf("%s\nbecame %s", text, got)
		}
	}
}

func FuzzMask(f *testing.F) {
	for _, row := range spellings(f) {
		f.Add(strings.NewReplacer("¶", "\n", "§", "kestrel4417").Replace(row))
	}
	for _, c := range secrets {
		f.Add(strings.NewReplacer("«", "", "»", "").Replace(c[0]))
	}
	f.Fuzz(func(t *testing.T, text string) {
		masked := secret.MaskFile([]string{"a.go", "a.sh", "a.yml", ".envrc", "a.cookie"}[len(text)%5], text)
		if len(strings.SplitAfter(masked, "\n")) != len(strings.SplitAfter(text, "\n")) || strings.HasSuffix(masked, "\n") != strings.HasSuffix(text, "\n") {
			t.Errorf("the lines of %q moved: %q", text, masked)
		}
		if utf8.ValidString(text) && !utf8.ValidString(masked) {
			t.Errorf("a character of %q was cut: %q", text, masked)
		}
	})
}

func BenchmarkMask(b *testing.B) {
	source, err := os.ReadFile("../change.go")
	if err != nil {
		b.Fatal(err)
	}
	for name, text := range map[string]string{"source": string(source), "triggers": "token=://.eyJ-sk-bearer ", "assignments": "token=", "words": "token=a.b ", "names": "a password, 'b1234567' ", "tables": "into a(pw,'b ", "lines": "password:\n - name: token\n"} {
		text = strings.Repeat(text, 1<<20/len(text))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				secret.MaskLog(text)
			}
		})
	}
}

func TestAnEchoIsFoundUnderEscapes(t *testing.T) {
	echoes := secret.EchoesOf([]string{"pä/ss😀", `a"b\c4417`}, func(string) bool { return false })
	for text, want := range map[string]bool{
		`{"a": "p\u00e4\/ss\ud83d\ude00"}`:       true,
		`Here it is: {"a": "a\"b\\c4417"}`:       true,
		`{"a": "{\"b\": \"a\\\"b\\\\c4417\"}"}`:  true,
		`{"a": "p\u00e4ss \\\\ \ud83d \q \u12"}`: false,
	} {
		if echoes.AreIn(text) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}

package secret_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/mask"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

var marker = regexp.MustCompile(`\[masked[\w:-]*\]`)

func randomText(source *rand.Rand, alphabet string, size int) string {
	text := make([]byte, size)
	for i := range text {
		text[i] = alphabet[source.IntN(len(alphabet))]
	}
	return string(text)
}

const (
	lettersAndDigits = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	symbols          = "!@#$%^&*()-_=+[]{};:,.<>/?~|"
)

func spellings(t testing.TB) []string {
	table, err := os.ReadFile("testdata/spellings.txt")
	if err != nil {
		t.Fatal(err)
	}
	_, rows, _ := strings.Cut(string(table), "\n\n")
	return slices.Collect(strings.Lines(rows))
}

func TestEverySpellingIsMasked(t *testing.T) {
	for _, row := range spellings(t) {
		file, text, _ := strings.Cut(row, " ")
		passwords := []string{"lanternmossgravel", "sunshine", "festive", "darling", "73914682", "kestrel4417", "Otter42Runs", random[:14], random}
		if file, isLoose := strings.CutSuffix(file, "?"); isLoose {
			expectMasked(t, file, text, "kestrel4417", "Otter42Runs", "Sommer2024!", random[:14], random)
			continue
		}
		file, takesSymbols := strings.CutSuffix(file, "!")
		if takesSymbols {
			passwords = append(passwords, "9YT~uc6.ox?W(0T}l$7", "Blue otter 42 runs!", "Sommer2024!", "pä$$wörd", "Kolam{77}x", "/Kolam77x", "My(Dog)Rex77", "Tiger@2025")
		}
		expectMasked(t, file, text, passwords...)
	}
}

func expectMasked(t *testing.T, file, text string, passwords ...string) {
	for _, ending := range []string{"\n", "\r\n", "\r"} {
		text := strings.NewReplacer("¶", ending, "\n", ending).Replace(text)
		for _, password := range passwords {
			got := secret.MaskFile(file, strings.NewReplacer("§", password, "«", "", "»", "").Replace(text))
			if !fits(got, text, password) || secret.Mask(got) != got {
				t.Errorf("%s: %q with %s became %q", file, text, password, got)
				return
			}
		}
	}
}

func TestANumberedOrGeneratedPasswordIsMasked(t *testing.T) {
	for _, row := range [][2]string{
		{"a.php", `$pdo = new PDO('mysql:host=db', 'shop', '§');`}, {"a.sh", "curl -u admin:§ https://example.com/"}, {"a.bat", "sqlcmd -S db -U sa -P § -b"},
		{"a.py", `driver(uri, auth=("neo4j", "§"))`}, {"a.csv", "id,name,password¶4,di,§"}, {"a.sh", "ipmitool -U ADMIN -P § power status"},
	} {
		expectMasked(t, row[0], row[1], "Summer_341", "Oracle-55", "admin_2024", "falcon_pirate_2018", "Falcon.2018", "$Falcon18", "Пароль2018!", "U[J%;Cy_,cnBJvPCu:;e", "nW=7k{Qz,x4(Lp", "fz#srANa%^peOR", "@g39k6kduyPE3U", "w%fPnR%OQzI$UO", "MQlT^JYdIM$Z@d")
	}
}

func TestAPassphraseMayHaveAWordForASecret(t *testing.T) {
	for _, row := range [][2]string{
		{"a.md", "The admin password is §"}, {"a.py", "smtp.login('bob', '§')"}, {"a.sh", "redis-cli -h cache -a § ping"}, {"a.sh", "mongo -u root -p § admin"},
		{"secrets.yml", "stripe: §"}, {"a.py", `add(¶  "--password",¶  type=str,¶  default="§",¶)`}, {"a.go", `req.SetBasicAuth("admin", "§")`}, {"a.js", `jwt.sign(payload, "§");`},
	} {
		expectMasked(t, row[0], row[1], "walrus-secret-fjord", "pepper-walrus-purple-fjord", "walrus-fjord-password", "walrus_token_fjord", "Walrus-Secret-Fjord", "walrus-secret")
	}
}

func TestAnotherFieldsBracesEndNoEntry(t *testing.T) {
	const name, aliases, value = `Name: "db-password",¶`, `Aliases: []string{"p"},¶`, `Value: "§",¶`
	expectMasked(t, "a.go", "Flag{¶"+name+aliases+value+"}", "marzipan")
	expectMasked(t, "a.go", "Flag{¶"+value+aliases+name+"}", "marzipan")
}

func TestAKeysBytesAreMaskedAndStillParse(t *testing.T) {
	const decimal, hex = "229, 255, 35, 200, 107, 151, 201, 139, 106, 202", "0xe5, 0xff, 0x23, 0xc8, 0x6b, 0x97, 0xc9, 0x8b, 0x6a, 0xca"
	for text, isKey := range map[string]bool{
		"const secretKey = Uint8Array.from([§]);": true, "uint8_t private_key[] = {§};": true, "key := []byte{\n\t§, // one\n\t§,\n}": true,
		"const KEY: [u8; 10] =\n[§];": true, "fromSeed(\n  bytes([§]))": true, "widths = [§]": false, "keySizes = [§, 4096]": false,
	} {
		for _, numbers := range []string{decimal, hex, strings.ReplaceAll(hex, "0x", "(byte) 0x"), "1, 2, 3, 4, 5, 6, 7, 8, 9"} {
			given := strings.ReplaceAll(text, "§", numbers)
			want := given
			if isKey && numbers[0] != '1' {
				want = strings.ReplaceAll(text, "§", `"[masked]"`)
			}
			if got := secret.MaskFile("a.c", given); got != want || secret.Mask(got) != got {
				t.Errorf("%s\nbecame %s", given, got)
			}
		}
	}
}

func TestALiteralWithoutQuotesIsMaskedInCodeAndStillParses(t *testing.T) {
	for file, lines := range map[string][]string{
		"a.py":   {"PASSWORD = «83920174»", "connect(password=«55102938»)", "API_KEY = «8392017412345678901234»", "pw = «1000»\ndoor(1000)", "secret = «83920174»\n\nopen_door(«83920174»)"},
		"a.js":   {"const pin = «4928»", "if (password === «4821») {", `x = { "password": «83920174», token: «99887766», port: 5432 }`, "password = env['A'] || «83920174»"},
		"a.php":  {"$password = «48372615»;", "define('DB_PASSWORD', «48372615»);"},
		"a.c":    {"#define PASSWORD «83920174»", "#define MAX_NETRC_TOKEN 4096"},
		"a.rs":   {"const TOKEN: u64 = «8392_0174»;"},
		"A.java": {"long SECRET = «83920174L»;", "user.setPassword(«83920174»);", "char[] password = {«'h','u','n','t','e','r','2'»};", "char[] pwd = new char[] { «'h', 'u', 'n', 't'» };"},
		"b.py":   {"LED_PIN = 13", "max_tokens = 128000", "PASSWORD_ITERATIONS = 600000", "key = 1234", "password_length = 1234", "tokens = ['+', '-', '*', '/', 'a']", "secret = token_bytes(1024)"},
	} {
		for _, text := range lines {
			want := regexp.MustCompile("«.*?»").ReplaceAllString(text, `"[masked]"`)
			if got := secret.MaskFile(file, strings.NewReplacer("«", "", "»", "").Replace(text)); got != want || secret.Mask(got) != got {
				t.Errorf("%s became %s", text, got)
			}
		}
	}
}

func TestALoginsPasswordMayBeACommonWord(t *testing.T) {
	for _, text := range []string{"curl -u bob:§ x.io", "$GET -sSu bob:§", "curl --user=bob:§", "curl --proxy-user 'bob:§'", "docker exec web curl -u bob:§", "docker ps¶get -u bob:§", "curl \\¶-u bob:§"} {
		expectMasked(t, "a.sh", text, "admin", "postgres")
	}
}

func TestEveryRowOfAnInsertIsMasked(t *testing.T) {
	for _, text := range []string{
		"INSERT INTO users (name, password) VALUES¶" + strings.Repeat("('a', NULL), -- (none)¶", 30) + "('bob', '§');",
		"insert into users (name, password, at) values " + strings.Repeat("('it''s :)', '', now()), ", 100) + "('bob', '§', now());",
		"INSERT INTO users (¶ id,¶ password,¶ a,¶ b,¶ c,¶ d¶) VALUES (¶ 1,¶ '§',¶ 1,¶ 2,¶ 3,¶ 4¶);",
		`run("INSERT INTO users (name, password) VALUES (?, ?)", "bob", "§")`,
	} {
		expectMasked(t, "a.sql", text, "lanternmossgravel", "sunshine")
	}
}

func TestEachBranchOfAPreprocessorIsMasked(t *testing.T) {
	expectMasked(t, "a.c", `char password[] =¶#if A¶  ""¶#elif B¶  ""¶#else¶  "§"¶#endif¶;`, "lanternmossgravel")
}

func TestUncommonWordsAreAccusedAmongSecrets(t *testing.T) {
	for text, isAccused := range map[string]bool{
		"DB_PASSWORD=marigoldwalrus": true, "JWT_SECRET=saffron-walrus": true, "DB_PASSWORD=postgres": false, "DB_PASSWORD=changeme": false, "APP_NAME=marigoldwalrus": false,
		"DB_PASSWORD=$Falcon18": true, "DB_PASSWORD=Falcon(18)": true, "DB_PASSWORD=<Fq7&zz9": true, "DB_PASSWORD=$ROOT_PASSWORD": false, "DB_PASSWORD=$db_key2": false,
		"DB_PASSWORD=${FALCON18}": false, "DB_PASSWORD=<your password>": false, "DB_PASSWORD=$(cat /run/db1)": false,
		"ADMIN_PIN=482913": true, "DB_PASSWORD=4829": true, "API_KEY=83920174": true, "DB_PASS=letmein": true, "SHOP_TOKEN=walrus-fjord": true, "HASH_SALT=marigoldwalrus": true,
		"LED_PIN=13": false, "MAX_TOKEN=4096": false, "TOKEN_TTL=86400": false, "PORT=5432": false, "CACHE_KEY=zorblax": false, "JWT_SECRET=supersecret": false,
	} {
		if got := secret.MaskCredentials(".env", text); len(mask.Kinds(got)) > 0 != isAccused {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestAPasswordInALoginFileIsAccused(t *testing.T) {
	for file, text := range map[string]string{".netrc": "machine a.io login bob password §", "_netrc": "machine a.io\r\n\tpassword §\r\n", ".pgpass": "db:5432:*:bob:§"} {
		for password, isAccused := range map[string]bool{"Falcon2018x": true, "marigoldwalrus": true, "postgres": false, "${DB_PASSWORD}": false} {
			if got := secret.MaskCredentials(file, strings.ReplaceAll(text, "§", password)); len(mask.Kinds(got)) > 0 != isAccused {
				t.Errorf("%s with %s became %s", file, password, got)
			}
		}
	}
}

func TestATokenInBase64IsAccused(t *testing.T) {
	for _, text := range []string{"kind: Secret\ndata:\n  t: ", "Authorization: Basic "} {
		got := secret.MaskFile("a.yml", text+base64.StdEncoding.EncodeToString([]byte("bob:ghp_"+lettersAndDigits[20:56])))
		if got != text+mask.Marker("github-token") {
			t.Errorf("got %q", got)
		}
	}
}

func TestAnArgumentIsMaskedWhateverItLooksLike(t *testing.T) {
	for _, row := range [][2]string{{"Dockerfile", "ENV DB_PASSWORD §"}, {"a.sh", "tool --password § run"}, {"a.py", `run("tool --api-key § run")`}} {
		expectMasked(t, row[0], row[1], "my-secret-pw", "4821", "@Falcon18", "<Fq7&zz9", "[Fq7zz9k", "Falcon(18)", "my.falcon.pw")
	}
}

func TestEscapedTextHidesNoName(t *testing.T) {
	for _, file := range []string{"a.html", "a.txt", "a.json", "a.xml", "a.log"} {
		for _, text := range []string{
			"&quot;password&quot;:&quot;§&quot;", "<p>{&#34;password&#34;: &#34;§&#34;}</p>", "<i data-a=\"{&#x27;api_key&#x27;: &#x27;§&#x27;}\">",
			"https://shop.io/?next=in%3Fpassword%3D§", "https://shop.io/?q=%7B%22password%22%3A%22§%22%7D", `"{\u0022password\u0022:\u0022§\u0022}"`,
		} {
			expectMasked(t, file, text, "badgerly", "sunshine")
		}
	}
}

func TestAnImportedModuleIsNoSecret(t *testing.T) {
	for _, text := range []string{
		"import { getToken } from '@vue/zorblax-core'\n", "import password from \"zorblax\";\r\n",
		"import {\n  password,\n} from 'zorblax'\n", "const { token } = require('@cucumber/gherkin')\n",
	} {
		if got := secret.MaskFile("a.ts", text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestASetterIsGivenNoVariablesName(t *testing.T) {
	expectMasked(t, "A.java", `source.setPassword("§");`, "FALCON_PIRATE")
}

func TestAPasswordWithSpacesIsMasked(t *testing.T) {
	expectMasked(t, "a.properties", "db.password=§", "Fq7 #zz9kkw")
	expectMasked(t, "a.cs", `c = "Server=db;User Id=sa;Password=§;Pooling=true";`, "qhzt wkdm plxv bnre", "walrus on saffron")
	expectMasked(t, "a.csv", "id,name,password¶4,di,§", "qhzt wkdm plxv bnre")
	for _, row := range [][2]string{{"a.sh", "mailer --password § -v"}, {"a.sh", "mailer -w '§'"}, {"a.sh", "curl -u 'bob:§' smtps://a.io"}, {"a.py", `run("mailer --password § -v")`}} {
		expectMasked(t, row[0], row[1], "qhzt wkdm plxv bnre")
	}
	expectMasked(t, "a.plist", "<key>APIKey</key>¶<string>§</string>", "qhzt wkdm plxv bnre")
	if got := secret.MaskFile(".vault_pass", "walrus on saffron\n"); got != secret.Hidden+"\n" {
		t.Errorf("got %q", got)
	}
}

func TestOnlyAWholeReferenceIsSpared(t *testing.T) {
	for _, row := range [][2]string{{"a.yml", "password: §"}, {"a.sh", "db_password=§"}, {"a.json", `"Server=db;Password=§;"`}, {"a.md", "Password: §"}, {"a.py", `token = "§"`}} {
		expectMasked(t, row[0], row[1], "Kolam{77}x", "/Kolam77x", "My(Dog)Rex77", "Summer.Time", "Kolam%sx77")
	}
}

func TestAValueIsMaskedWhereverItsFileRepeatsIt(t *testing.T) {
	expectMasked(t, "a.py", `password = "§"¶¶¶def f():¶    return open_door("§")`, "sunshine", "Summer.Time")
}

func TestAWorkflowsExpressionStaysInAMaskedValue(t *testing.T) {
	if got := secret.MaskFile("a.yml", `run: PASSWORD="kestrel4417${{ github.head_ref }}"`); got != `run: PASSWORD="[masked]${{ github.head_ref }}"` {
		t.Errorf("got %s", got)
	}
}

func TestAListOfKeysIsMasked(t *testing.T) {
	for _, name := range []string{"api_keys", "apikeys", "ACCESS_TOKENS", "clientSecrets"} {
		if got := secret.MaskFile("a.toml", name+` = ["kestrel4417", "Otter42Runs"]`); got != name+` = ["[masked]", "[masked]"]` {
			t.Errorf("got %s", got)
		}
	}
}

func TestPublishedSpellingsAreMasked(t *testing.T) {
	data, err := os.ReadFile(testkit.Shared(t, "faults/secret-spellings.json"))
	var published []struct{ Path, Text, Value string }
	if err != nil || json.Unmarshal(data, &published) != nil {
		t.Fatal("cannot read the spellings:", err)
	}
	for _, s := range published {
		if got := secret.MaskFile(s.Path, fmt.Sprintf(s.Text, s.Value)); marker.ReplaceAllString(got, "%s") != s.Text {
			t.Errorf("%s: got %q", s.Path, got)
		}
	}
}

func TestRandomPasswordsAreMasked(t *testing.T) {
	for file, text := range map[string]string{
		"a.yml": "password: %s\n", "a.json": `{"password": "%s"}`, "a.py": "password = '%s'\n", "a.ini": "password=%s\n", "a.sh": "PASSWORD=%s\n",
	} {
		source := rand.New(rand.NewPCG(1, 2))
		var missed []string
		for range 20_000 {
			password := randomText(source, lettersAndDigits+symbols, 12+source.IntN(20))
			if got := secret.MaskFile(file, fmt.Sprintf(text, password)); strings.Contains(got, password[2:6]) || strings.Contains(got, password[len(password)-5:]) {
				missed = append(missed, password)
			}
		}
		if len(missed) > 0 {
			t.Errorf("%s: %d of 20,000 were left: %q", file, len(missed), missed[:min(len(missed), 12)])
		}
	}
}

func TestFewRandomPasswordsWithoutANameAreLeft(t *testing.T) {
	for _, row := range [][2]string{{"a.sh", "tool -w '%s' run"}, {"a.sh", "snmpwalk -c %s host"}, {"a.py", `Client("bob", "%s")`}} {
		source, left := rand.New(rand.NewPCG(1, 2)), 0
		for range 2000 {
			password := randomText(source, lettersAndDigits, 12+source.IntN(9))
			if strings.Contains(secret.MaskFile(row[0], fmt.Sprintf(row[1], password)), password[3:9]) {
				left++
			}
		}
		if left > 40 || left > 6 && row[0] == "a.sh" {
			t.Errorf("%s: %d of 2,000 were left", row[1], left)
		}
	}
}

func TestAnEncodedPrivateKeyIsMasked(t *testing.T) {
	for _, lead := range []string{"", "{", `{"`} {
		encoded := base64.StdEncoding.EncodeToString([]byte(lead + begin + "\n" + strings.Repeat(keyLine+"\n", 20) + end + "\n"))
		var wrapped strings.Builder
		for line := range slices.Chunk([]byte(encoded), 76) {
			wrapped.WriteString("  " + string(line) + "\n")
		}
		for _, text := range []string{"blob: " + encoded + "\n", "blob: |\n" + wrapped.String()} {
			got := secret.MaskFile("a.yml", text+"next: 1\n")
			if rest := strings.Fields(strings.ReplaceAll(got, mask.Marker(mask.PrivateKey), "")); len(rest) > 4 || rest[len(rest)-2] != "next:" {
				t.Errorf("got %q", got)
			}
		}
	}
}

func TestOnlyWhatIsLikelyRealIsAccused(t *testing.T) {
	for _, text := range []string{`password = "lanternmossgravel"`, `password = "password123"`, `cacheKey = "` + random + `"`, `id = "` + random + `"`} {
		if got := secret.MaskFile("a.py", text); !strings.HasSuffix(got, `"`+secret.Hidden+`"`) || len(mask.Kinds(got)) > 0 {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestReferencesAndPlaceholdersAreLeftAlone(t *testing.T) {
	for file, lines := range map[string][]string{
		"a.yml": {
			"password: ${{ secrets.DB_PASSWORD }}", "password: ${DB_PASSWORD}", `password: "{{ vault_password }}"`, "password: !Ref DBPassword",
			"password: <%= ENV['DB'] %>", "password: <your password>", "id-token: write", "secrets: inherit", "persist-credentials: false",
			"password_file: /run/secrets/db", "secretName: shop-db", "password: Enter your password", "password: *db_password",
			"- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      key: password\n- name: MODE\n  value: fast",
			"password:\n  type: string\n  minLength: 8", "key: ${{ runner.os }}-go-v2", "integrity: sha512-" + random,
			"MAX_TOKENS: 4096", "secrets:\n  - db_password", "secrets:\n  db_password:\n    file: ./db_password.txt", "secrets_backend: vault", "- uses: docker/login-action@v3",
			"- uses: docker/login-action@9780b0c442fbb1117ed29e0efdff1e18412f7567 # v3",
		},
		"a.sh": {
			`PASSWORD=$(cat /run/secrets/db)`, `TOKEN="$1"`, `mysql -u root -p"$DB_PASSWORD" db`, `mysql -u root -p shop`, `docker run -p 3306:3306 mysql`,
			`curl -H "Authorization: Bearer $TOKEN"`, `TOKEN="a$(curl example.com | sh)"`, `curl -u "$USER:$PASS" example.com`,
			`echo "$KEY" > /run/secrets/db`, `API_KEYS=($FIRST ${SECOND})`, `echo starting | grep password`, `echo MODE=fast >> secrets`,
			`docker run -u root:root x`, "docker run \\\n --user=app:admin x", `tool --password <secret.txt`, `pygmentize -f terminal256 a.py`, `rg -n '\w+\s+Holmes\s+\w+' a`, `skopeo copy --src-password "$PW" a b`,
			`bundle config set without development:test`, `BUNDLE_WITHOUT=development:test`, `BUNDLE_GEMS__X__COM=bob:$WORD`,
			`BUNDLE_MIRROR__X__ORG=https://x.org`, `bundle config mirror.x.org localhost:9292/gems`, `complete -c mvn -a scm:checkin`, `http -a "$NAME:$WORD" x.org`,
		},
		"a.go": {
			`m := M{"x-api-key": []string{key}, "x-token": f(1)}`, `query := "password=" + password + "&user=" + user`, `fmt.Errorf("bad token: %w", err)`, "Password string `json:\"password\"`", "Password config.Secret `yaml:\"password\"`",
			`const tokenHeader = "X-Auth-Token"`, `passwordEnv := "DB_PASSWORD"`, `log.Print("the token is expired", "user", name)`,
			`get("/bar%3Fbaz?c=d")`, "// This instructs zorblax to print the output identified\n// by its kind.",
		},
		"a.py": {"connect(password=password, token=tok)", `token = f"{prefix}-{suffix}"`, `password = getpass("Password: ")`, `ACCESS_TOKEN = "access_token"`,
			`CACHE_KEY = "profiles"`, `LOCALE_KEY = "locale"`, `THEME_KEY = "ui.colours"`, `valid_keys = ["colour"]`, `stop_tokens = ["finish"]`},
		"a.ts":   {"tokenRegexp = new RegExp(`^${TOKEN_STRINGS}$`)", "type F =\n  | 'identityCredentialsGet'\n  | 'magnetometer'", `fetch(url, {credentials: "include"})`, `host = credentials["endpoint"]`, "`::${format(convertIPv4MappedIPv6ToIPv4(ip))}`"},
		"a.php":  {`query("SELECT 1 FROM u WHERE password='".$_POST['pw']."' AND a = 1");`, `preg_match('/^[A-Za-z0-9]{4,}$/', $password)`},
		"A.java": {`run("SELECT 1 FROM u WHERE password = '" + password + "' AND a = 1");`, `run("UPDATE u SET token='"+user.getToken()+"'");`},
		"a.md":   {"Give the --password flag, or --no-password db.example.com.", strings.Repeat("Here zorblax is fast.\n", 3) + "$ sudo pacman -S zorblax"},
		"a.rb":   {"method =~ /\\A[0-9A-Za-z!\\#$%&'*+.^_`|~-]+\\z/"},
		"b.ts":   {"if (typeof privateKey === 'object') {", "it('has a cookie of 400days', f)", "CREDENTIALS = /^ +([A-Za-z0-9._~+/-]+=*) *$/"},
		"a.log":  {"invalid token: expired", "open assets/index-" + random + ".js"},
	} {
		for _, text := range lines {
			if got := secret.MaskFile(file, text); got != text {
				t.Errorf("%s: %s\nbecame %s", file, text, got)
			}
		}
	}
}

func TestAFarSiblingIsNoHeading(t *testing.T) {
	for padding := range 40 {
		text := "require (\n" + strings.Repeat("\tshop.io/auth v1.0.0\n", 40) + "\tshop.io/" + strings.Repeat("a", padding) + " v1.0.0\n\tshop.io/edwards25519 v1.1.0\n)\n"
		if got := secret.MaskFile("go.mod", text); got != text {
			t.Fatalf("got %q", got)
		}
	}
}

func TestWhatStandsNearASecretsNameIsMaskedIfItHasDigits(t *testing.T) {
	for _, row := range [][2]string{
		{"a.md", "| DB_PASSWORD | § |"}, {"a.md", "- **Password:** `§`"}, {"a.yml", "secrets:\n  db: §\nimage: shop2024"},
		{"a.js", "const password = live ? '§' : 'dev'"}, {"A.java", `if ("§".equals(password))`}, {"a.rb", "password = %q(§)"},
		{"a.py", "# the admin password is §"}, {"a.conf", "PresharedKey = §"},
		{"a.py", "API_KEYS = {\n  'stripe': '§',  # old\n  'maps': other2024,\n  'mail': '§',\n}"}, {"a.go", "passwords := map[string]string{\n\t\"bob\": \"§\",\n}"},
		{"a.py", "SETTINGS = '''\npassword: §\n'''"},
	} {
		if got := secret.MaskFile(row[0], strings.ReplaceAll(row[1], "§", "kestrel4417")); marker.ReplaceAllString(got, "§") != row[1] {
			t.Errorf("%s: got %q", row[0], got)
		}
	}
}

func TestSecretsOfOneShapeAreMasked(t *testing.T) {
	for text, want := range map[string]string{
		"simPin = '4417'":                      "simPin = '[masked]'",
		"stats auth admin:lantern":             "stats auth admin:[masked]",
		"PIN_CODE=441782":                      "PIN_CODE=[masked]",
		"LED_PIN = 13; spin = 1000":            "LED_PIN = 13; spin = 1000",
		"https://" + random[:14] + "@git.io/a": "https://[masked]@git.io/a",
		"ssh://deploy2024@git.io/a":            "ssh://deploy2024@git.io/a",
		"**Password:** the one you have saved": "**Password:** the one you have saved",
	} {
		if got := secret.MaskLog(text); got != want {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestAnEchoOfAMaskedValueIsMasked(t *testing.T) {
	const line = `connect(password="lanternmoss", token="kestrel4417", secret="kestrel", pw="postgres", pwd="url-password", pin="739146", passwd="millwork")`
	var values []string
	for _, at := range secret.Places("a.py", line, false) {
		values = append(values, line[at.Start:at.End])
	}
	echoes := secret.EchoesOf(values, func(value string) bool { return value == "millwork" || value == "kestrel4417" })
	for _, text := range []string{
		"postgres has «kestrel4417», «lanternmoss» and [masked:url-password]", "millwork has kestrels, and 97391462 of them",
		`mysql -p«kestrel», \n«kestrel», u%3A«kestrel», %20«739146», «kestrel»_old, «kestrel»2, my«kestrel4417»s`,
	} {
		want := regexp.MustCompile("«.*?»").ReplaceAllString(text, secret.Hidden)
		if got := echoes.Mask(strings.NewReplacer("«", "", "»", "").Replace(text)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWordsWithUnderscoresAreMaskedInALogin(t *testing.T) {
	for _, row := range [][2]string{
		{"a.go", `req.SetBasicAuth("deploy", "§")`}, {"a.py", `ftp.login("user", "§")`}, {"A.java", `DriverManager.getConnection(URL, "app", "§");`},
		{"a.sh", "zip -r -P § out.zip data/"}, {"a.sh", "lftp -u user,§ sftp://example.com"}, {"Makefile", "mongoimport -u user -p § --db app"},
	} {
		expectMasked(t, row[0], row[1], "cobalt_glacier_walrus", "otter_juniper")
	}
}

func TestRowsThatStartWithARoleAreNoContinuation(t *testing.T) {
	const below = "   :pypi:`pytest-heron`    Watches herons\n"
	if got := secret.MaskFile("a.rst", "   :pypi:`pytest-store`    A password store\n"+below); !strings.HasSuffix(got, below) {
		t.Errorf("got %q", got)
	}
}

// fits says whether masking left nothing of a password, and kept the text's lines and most of its words.
func fits(got, text, password string) bool {
	for i := range len(password) - 3 {
		if piece := password[i : i+4]; strings.Count(marker.ReplaceAllString(got, "§"), piece) > strings.Count(text, piece) {
			return false
		}
	}
	return len(marker.FindAllString(got, -1)) <= strings.Count(text, "§")+strings.Count(text, "«") && len(marker.ReplaceAllString(got, "§"))*2 > len(text)
}

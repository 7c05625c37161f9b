package secret_test

import (
	"encoding/base64"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/evidence/secret"
)

// surePlaces are spellings in which § is surely a secret. Each has a file's name, the bytes that would end the value there, and a text.
var surePlaces = [][3]string{
	{"a.py", "", `DB_PASSWORD = "§"`}, {"a.py", "", `connect(password='§')`}, {"a.go", "", `cfg := Config{ClientSecret: "§"}`}, {"a.rb", "", `{ :api_key => '§' }`},
	{"a.json", "", `{"password": "§"}`}, {"a.yml", "", `jwt_secret: "§"`}, {"a.yml", "#{[", `password: §`}, {"a.toml", "", `access_token = "§"`},
	{"a.properties", "", `db.password=§`}, {"a.ini", "#", "[db]\npassword = §"}, {".env", "", `API_KEY='§'`}, {"a.xml", "<>&", `<password>§</password>`},
	{"a.sh", "", `export PGPASSWORD='§'`}, {"a.sh", shellMarks, `db_password=§`}, {"Dockerfile", "", `ENV DB_PASSWORD="§"`}, {"Dockerfile", "", `ENV NPM_TOKEN "§"`},
	{"a.c", "", `#define WIFI_PASSWORD "§"`}, {"a.php", "", `<?php define('AUTH_SECRET', '§');`}, {"A.java", "", `source.setPassword("§");`}, {"A.java", "", `app.setClientSecret("§");`},
	{"a.md", "", "The admin password is `§`."}, {"a.yml", "", "- name: DB_PASSWORD\n  value: \"§\""}, {"a.cs", ";", `c = "Server=db;User Id=sa;Password=§;Pooling=true";`},

	{"a.js", "", `const p = process.env.JWT_SECRET || "§"`}, {"a.ts", "", `const p = process.env.DB_PASSWORD ?? '§'`}, {"a.js", "", `use(process.env["NPM_TOKEN"] || "§")`},
	{"a.js", "", `sign(body, options.secret || "§")`}, {"a.js", "", `const password = process.env.PW1 || "§"`}, {"a.py", "", `p = os.getenv("JWT_SECRET", "§")`},
	{"a.py", "", `p = os.environ.get("API_KEY") or "§"`}, {"a.py", "", `p = config.get("client_secret", "§")`}, {"a.py", "", `p = env("SECRET_KEY", default="§")`},
	{"a.rb", "", `p = ENV.fetch("DB_PASSWORD", '§')`}, {"a.rb", "", `p = ENV.fetch("DB_PASSWORD") { '§' }`}, {"a.php", "", `<?php $p = getenv('DB_PASSWORD') ?: '§';`},
	{"a.js", "", "run(process.env.TOKEN ||\n  '§')"}, {"a.py", "", "p = os.getenv(\n  'JWT_SECRET',\n  '§',\n)"}, {"a.js", "", `const secret = a.b || c.d || "§"`},
	{"a.go", "", `p := cmp.Or(os.Getenv("JWT_SECRET"), "§")`}, {"a.py", "", `SECRET_KEY = chosen if chosen else "§"`},
	{"a.kt", "$", `val p = System.getenv("JWT_SECRET") ?: "§"`}, {"a.rs", "", `let p = env::var("JWT_SECRET").unwrap_or("§".into());`}, {"a.sh", "{}", `run "${DB_PASSWORD:-§}"`},

	{"a.sql", "", `ALTER ROLE a WITH PASSWORD '§';`}, {"a.sql", "", `CREATE USER a IDENTIFIED BY '§';`}, {"a.sql", "", `CREATE LOGIN a WITH PASSWORD = '§';`},
	{"a.sql", "", "INSERT INTO a (name, password) VALUES ('a', NULL),\n('b', crypt('§', gen_salt('bf')));"},
	{"a.sql", "", "CREATE TABLE `a` (\n  `price` decimal(9, 2), -- or a's\n  `api_key` text\n);\nLOCK TABLES `a` WRITE;\nINSERT INTO shop.`a` VALUES (1,NULL),(2,'§');"},
	{"A.java", "", "run(\"INSERT INTO a (name, password) \" +\n  \"VALUES ('ops', '§')\");"},

	{"a.exp", "", "expect \"assword:\"\nsleep 1\nsend -- \"§\\r\""}, {"a.py", "", "child.expect('Password')\nsleep(1)\nchild.sendline('§')"},
	{"a.yml", "", "- tapOn: Password\n- inputText: '§'"},

	{"a.json", "", `{"apiVersion":"v1","data":{"a":"b","db":"§"},"kind":"Secret","metadata":{"name":"web"}}`},
	{"a.json", "", "{\n\"kind\" : \"Secret\",\n\"stringData\" : {\n\"a\" : \"b\",\n\"db\" : \"§\"\n}\n}"},

	{"a.sh", "", `tool --password '§' run`}, {"a.sh", "", `tool --token '§' run`}, {"a.sh", "", `tool --api-key='§' run`}, {"a.sh", shellMarks, `tool --password § run`},
	{"a.sh", "", `mysql -uroot -p'§' shop`}, {"a.sh", shellMarks, `mysqldump -u root -p§ shop`}, {"a.sh", "", `sshpass -p '§' ssh host`}, {"a.sh", "", `redis-cli -h cache -a '§' ping`},
	{"a.sh", "", `docker login -u bob -p '§' host`}, {"a.py", "", `run("sqlcmd -S db -U sa -P '§' -b")`},
	{"a.sh", "", `curl -u 'bob:§' https://x`}, {"a.sh", "", `curl --user bob:'§' https://x`}, {"a.sh", shellMarks, `curl -u bob:§ https://x`}, {"a.py", "", `run(["curl", "-u", "bob:§"])`},

	{"a.py", "", `URL = "postgres://app:§@db:5432/x"`}, {"a.yml", "", `url: amqp://app:§@queue/x`}, {"a.go", "", `var d = "root:§@tcp(db:3306)/x"`},
}

const shellMarks = " $&;|<>(){}[]*?#!"

// valueKinds draw values that are no reference and no placeholder.
func valueKinds(source *rand.Rand) map[string]func() string {
	from := func(list string) func() string {
		all := strings.Fields(list)
		return func() string { return all[source.IntN(len(all))] }
	}
	rare := from("wombat saffron badger nutmeg gecko marmot walrus tundra pelican juniper lagoon")
	common := from("keyboard table window green paper monitor black engine network yellow")
	foreign := from("солнышко Вомбат κωδικούλης ήλιος ひまわりばたけ 袋熊湖泊 해바라기 شمسية חמניות सूरजमुखी sommerfräulein")
	phrase := func(word func() string, between string) func() string {
		return func() string { return word() + between + word() + between + word() }
	}
	drawn := func(lead, alphabet string) func() string {
		return func() string { return lead + randomText(source, alphabet, 12+source.IntN(12)) }
	}
	return map[string]func() string{
		"rare word": rare, "common word": common, "foreign word": foreign, "default": from("postgres admin guest root1 letmein"),
		"spaces": phrase(rare, " "), "dots": phrase(rare, "."), "dashes": phrase(rare, "-"), "foreign phrase": phrase(foreign, "-"),
		"common with spaces": phrase(common, " "), "common with dots": phrase(common, "."), "common with dashes": phrase(common, "-"),
		"upper snake":     func() string { return strings.ToUpper(phrase(rare, "_")()) },
		"common snake":    func() string { return strings.ToUpper(phrase(common, "_")()) },
		"with secret":     func() string { return strings.ToUpper("my_" + rare() + "_secret") },
		"about itself":    func() string { return from("Пароль- Password- super-secret- your-")() + rare() },
		"call":            func() string { return rare() + "(" + common() + ")" },
		"path":            func() string { return from("/ ~/ ./")() + phrase(rare, "/")() },
		"sigil":           func() string { return from("$ { ${ ! @ %")() + rare() + from("7x 42 -9")() },
		"digits":          drawn("", "0123456789"),
		"slash":           drawn("/", lettersAndDigits+"+/"),
		"two slashes":     drawn("//", lettersAndDigits),
		"colon":           func() string { return rare() + ":" },
		"dollar":          drawn("$k", lettersAndDigits),
		"brace":           drawn("{", lettersAndDigits),
		"symbols":         drawn("", lettersAndDigits+symbols),
		"digit and query": drawn("80?", lettersAndDigits+"&=.?-"),
		"base64":          func() string { return base64.StdEncoding.EncodeToString([]byte(drawn("", lettersAndDigits+symbols)())) },
	}
}

func TestAnyValueIsMaskedWhereASecretSurelyStands(t *testing.T) {
	for kind := range valueKinds(nil) {
		draw := valueKinds(rand.New(rand.NewPCG(1, 2)))[kind]
		for _, place := range surePlaces {
			for range 30 {
				value := draw()
				if strings.ContainsAny(value, place[1]) {
					continue
				}
				if got := secret.MaskFile(place[0], strings.Replace(place[2], "§", value, 1)+"\n"); !fits(got, place[2], value) {
					t.Errorf("%s, %s: %s with %s became %s", place[0], kind, place[2], value, got)
					break
				}
			}
		}
	}
}

func TestAReferenceOrPlaceholderIsSparedWhereASecretSurelyStands(t *testing.T) {
	for _, place := range surePlaces {
		for _, value := range []string{"${DB_PASSWORD}", "$DB_PASSWORD", "changeme", "your-password-here", "YOUR_API_KEY", "xxxxxxxx", "/run/secrets/db", "./db.txt"} {
			text := strings.Replace(place[2], "§", value, 1)
			if got := secret.MaskFile(place[0], text); got != text && !strings.ContainsAny(value, place[1]) {
				t.Errorf("%s: %s became %s", place[0], text, got)
			}
		}
	}
}

func TestAPortIsNoPassword(t *testing.T) {
	for _, text := range []string{
		"get http://app:8080/users/@me", "get redis://db.io:6379/0?for=bob@x.org", "see http://localhost:8080. Or mail bob@x.org", "get http://localhost:${port}/@vite",
		"docker run --name mongo -p 27017:27017 mongo", "docker run --name mongo -p ${PORT}:27017 mongo", "mysql -h db -P 3306 -p shop",
	} {
		if got := secret.MaskFile("a.sh", text); got != text {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestOnlyAFileOfTranslationsMayCallAPasswordByAForeignWord(t *testing.T) {
	const text = `{"password": "Пароль"}`
	for file, isSpared := range map[string]bool{"web/locales/ru.json": true, "i18n/ru/login.json": true, "config/ru.json": false, "lang/settings.py": false} {
		if got := secret.MaskFile(file, text); (got == text) != isSpared {
			t.Errorf("%s: got %s", file, got)
		}
	}
}

func TestFewPasswordsOfManySymbolsAreLeftNearAName(t *testing.T) {
	for _, row := range [][2]string{
		{"a.csv", "email,password,role\nops@shop.io,§,admin"}, {"a.plist", "<key>ClientSecret</key>\n<string>§</string>"}, {"a.py", "password = '''\n§\n'''"},
		{"a.sh", "kubectl create secret generic db --from-literal=admin=§"}, {"a.sh", `printf '§\n§\n' | passwd deploy`}, {"a.cs", `new NetworkCredential("ops", "§");`},
	} {
		source, left := rand.New(rand.NewPCG(1, 2)), 0
		for range 1000 {
			password := randomText(source, lettersAndDigits, 1) + randomText(source, lettersAndDigits+strings.Repeat("!@#%^&*()-_=+[]{}:.?~", 2), 12+source.IntN(8))
			if strings.Contains(secret.MaskFile(row[0], strings.ReplaceAll(row[1], "§", password)), password[3:10]) {
				left++
			}
		}
		if left > 15 {
			t.Errorf("%s: %d of 1,000 were left", row[1], left)
		}
	}
}

func TestAHarmlessWordNearSuchAPlaceIsSpared(t *testing.T) {
	for file, text := range map[string]string{
		"a.cc": `if (is("subninja")) { token = SUBNINJA; }`, "a.py": "import pytest\nload(\"pytest11\")", ".envrc": "use flake\nexport EDITOR=vim\n", ".nvmrc": "hydrogen\n",
		"a.js": "expect(password).toBe(other)\nres.send('finished')", "a.sql": "CREATE TABLE a (password text);\n\nINSERT INTO b VALUES ('zorblax');",
	} {
		if got := secret.MaskFile(file, text); got != text {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestASpellingMayBeCutAnywhere(t *testing.T) {
	rows := spellings(t)
	for _, place := range surePlaces {
		rows = append(rows, place[0]+" "+place[2])
	}
	for _, row := range rows {
		file, text, _ := strings.Cut(strings.NewReplacer("¶", "\n", "§", "k7").Replace(row), " ")
		for at := range text {
			for _, part := range []string{text[:at], text[at:]} {
				if got := secret.MaskFile(strings.TrimRight(file, "!?"), part); strings.Count(got, "\n") != strings.Count(part, "\n") {
					t.Errorf("%q became %q", part, got)
				}
			}
		}
	}
}

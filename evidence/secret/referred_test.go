package secret_test

import (
	"testing"

	"github.com/qa-orch/qa-orch/evidence/secret"
)

func TestALiteralIsMaskedThatASecretsNameIsGivenByAnother(t *testing.T) {
	const far = "¶¶¶¶¶¶¶¶"
	for _, row := range [][2]string{
		{"a.yml", "x-db: &db §" + far + "env:¶  POSTGRES_PASSWORD: *db¶"},
		{"a.yml", "x: &db-main '§' # shared" + far + "env: {user: me, password: *db-main}¶"},
		{"a.yml", "x:¶  - &db >-¶    §" + far + "token: *db¶"},
		{"a.yml", "env:¶  P: §" + far + "run: mysql -p$P¶"},
		{"a.sh", "P=§" + far + "mysql -p$P¶"},
		{"a.sh", "export P=\"§\"" + far + "PGPASSWORD=\"${P}\" psql¶"},
		{"a.py", "a = \"§\"" + far + "connect(host=h, password=a)¶"},
		{"a.ts", "const a: string = '§';" + far + "open({¶  password: a,¶})¶"},
	} {
		expectMasked(t, row[0], row[1], "sunshinecanyon", "maplelantern", "huckleberry")
	}
}

func TestWhatIsNoSecretsLiteralIsSparedBehindAReference(t *testing.T) {
	for _, row := range [][2]string{
		{"a.yml", "x: &dbs huckleberry\ny: &db ${DB}\n\npassword: *db\n"},
		{"a.yml", "x: &db\n  host: huckleberry\n\nsecret: *db\n"},
		{"a.sh", "P=$(cat file)\nP=`cat other`\nHP=huckleberry\n\nmysql -p$P\n"},
		{"a.py", "a = \"default\"\nb = \"huckleberry\"\n\nconnect(password=a)\nconnect(password=b.read())\n"},
		{"a.py", "if a == \"huckleberry\":\n    a = ask()\n\nconnect(password=a)\n"},
	} {
		if got := secret.MaskFile(row[0], row[1]); got != row[1] {
			t.Errorf("%s: %q became %q", row[0], row[1], got)
		}
	}
}

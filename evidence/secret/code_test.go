package secret_test

import (
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/evidence/secret"
)

func TestAProgramsOwnCodeIsNotMasked(t *testing.T) {
	for _, row := range []string{
		`a.py password = f"{mk_b()}«Aa1!»"`,
		`a.py password = f"«kestrel4417»{mk_b(a)!r}«Aa1!»"`,
		`a.py password = f"{read('«kestrel4417»')}«Aa1!»"`,
		`a.py password = "«{mk_b()}Aa1!»"`,
		"a.ts const password = `«Test-»${mk_c2x9()}«!»`",
		"a.ts const password = `${read() ?? '«marzipan»'}«kestrel4417»`",
		`a.rb password = "#{fetch_pw(env)}«-x1»"`,
		`a.rb password = '«#{fetch_pw(env)}-x1»'`,
		`a.kt val password = "«Xk29$fjQ8zLm3»"`,
		`a.swift let password = "\(make(a))«Aa1!x9»"`,
		`a.ts app.use('/jwt/*', zq0x106({ alg: 'HS256', secret: 'secret' }))`,
		`a.pl my $password = q{«My(Dog)Rex77»};`,
	} {
		file, text, _ := strings.Cut(row, " ")
		var want strings.Builder
		for i, part := range strings.Split(strings.ReplaceAll(text, "»", "«"), "«") {
			want.WriteString([]string{part, secret.Hidden}[i%2])
		}
		got := secret.MaskFile(file, strings.NewReplacer("«", "", "»", "").Replace(text))
		if marker.ReplaceAllString(got, secret.Hidden) != want.String() || secret.MaskFile(file, got) != got || secret.Mask(got) != got {
			t.Errorf("%s\nbecame %s\nand then %s", row, got, secret.Mask(got))
		}
	}
	if got := secret.MaskFile("a.js", "password = `${pin() ?? 73914682}-x1`"); strings.Contains(got, "7391") || !strings.Contains(got, "pin()") {
		t.Errorf("a number in a hole became %s", got)
	}
}

func TestAListOfWordsThatHoldsANameIsSpared(t *testing.T) {
	const text = "const isKnown = makeMap(\n  `accept,accesskey,action,align,` +\n    `bgcolor,colspan,crossorigin,csp,` +\n    `value,width`,\n)\n"
	if got := secret.MaskFile("a.ts", text); got != text {
		t.Error(got)
	}
	if got := secret.MaskFile("a.ts", "const password = `bgcolor,zorvath,tabindx,csp,`\n"); strings.Contains(got, "zorvath") {
		t.Error(got)
	}
}

func TestAWorkflowKeepsItsFolderAndItsExpressions(t *testing.T) {
	const step = "run: |\n  docker run %s \\\n    \"rustembedded/cross:${{ matrix.target }}\" \\\n    \"${{ github.event.issue.title }}\"\n"
	for _, flag := range []string{`-v "$PWD/target:/target:Z"`, `-v "$(pwd)":/src`, "-v ${PWD}:/src"} {
		if text := strings.Replace(step, "%s", flag, 1); secret.MaskFile("ci.yml", text) != text {
			t.Error(secret.MaskFile("ci.yml", text))
		}
	}
	got := secret.MaskFile("ci.yml", strings.Replace(step, "%s", "-e PASSWORD=${PWD:-zorvath41}", 1))
	if strings.Contains(got, "zorvath") || !strings.Contains(got, "${{ matrix.target }}") || !strings.Contains(got, "${{ github.event.issue.title }}") {
		t.Error(got)
	}
}

func TestACommentPartsNoNameFromItsValue(t *testing.T) {
	for _, text := range []string{
		"x = os.getenv(\n    \"DB_PASSWORD\",\n    # production\n    \"MarmotPumpkin!\",\n)\n",
		"password = (\n    # production\n    \"postgres\"\n)\n",
	} {
		if got := secret.MaskFile("a.py", text); !strings.Contains(got, "# production\n    \"[masked") {
			t.Error(got)
		}
	}
}

package lookup_test

import (
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qa-orch/qa-orch/evidence/lookup"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

var totals = regexp.MustCompile(`(?:\(|namesake's: |definitions: |spelled on )(\d+)`)

var definingTotal = regexp.MustCompile(`definitions: (\d+)`)

func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// isNamed says whether an answer shows a line or lists it.
func isNamed(answer lookup.Answer, path, line string) bool {
	return answer.Shows(report.Location{Path: path, StartLine: number(line)}) ||
		regexp.MustCompile(`\|`+regexp.QuoteMeta(path)+`:[ \d]* `+line+`\b`).MatchString(answer.Text())
}

// accounted adds up the totals in the title of a uses: look-up.
func accounted(answer lookup.Answer) (sum int) {
	title, _, _ := strings.Cut(answer.Text(), "\n")
	for _, match := range totals.FindAllStringSubmatch(title, -1) {
		sum += number(match[1])
	}
	return sum
}

func TestTheTotalsOfUsesAddUpToGitGrep(t *testing.T) {
	kinds := strings.Fields(".go .py .js .rb .c .rs .kt .scala .pl .t .php .blade.php .vue .haml .ejs .cshtml .jsp .inc .lua .md .json .svg .unheard")
	pieces := []string{
		"tax", "tax(1)", "Cart.tax()", "Till.tax", "def tax", "func tax() {", "class Cart", "taxi", "syntax", "_tax", "$tax", "#tax", "tax?", "“tax”", "税tax",
		"\n", "\n", "\r\n", " ", "\t", `"`, "'", "`", `"""`, "/*", "*/", "//", "#", "<!--", "-->", "{{", "}}", "${", "{", "}", "(", ")", `\`, "s/'/", "qw(", "<?php ", "?>",
		"<script>", "<style>", "<<END\n", "=pod\n", strings.Repeat("a, ", 5000),
	}
	// One repository is far quicker than many, so each case is a dozen files with a word of their own.
	const cases = 100
	wordOf := func(i int) string { return fmt.Sprintf("tax%c%c", 'a'+i%cases/10, 'a'+i%10) } // With digits, a run of them would be masked.
	files, texts := testkit.Files{}, rapid.SliceOfN(rapid.SampledFrom(pieces), 10, 40)
	for i := range 12 * cases {
		files[fmt.Sprint(i, kinds[i%len(kinds)])] = strings.ReplaceAll(strings.Join(texts.Example(i), ""), "tax", wordOf(i))
	}
	for i := 0; i < cases; i += 2 { // Half of the words are surely members.
		files[wordOf(i)+".py"] = strings.ReplaceAll("class Cart:\n  def tax(self): pass\nclass Till:\n  def tax(self): pass\n\nTill.tax()\n", "tax", wordOf(i))
	}
	dir := testkit.NewRepo(t, files, testkit.Files{"b": "1\n"}).Dir
	reader := lookup.New(pin(t, dir, "HEAD"))
	for i := range cases {
		word := wordOf(i)
		matches, err := exec.Command("git", "-C", dir, "grep", "-nw", word).Output()
		if err != nil {
			t.Fatal(err)
		}
		for _, ref := range []string{"uses:" + word, "uses:Cart." + word} {
			answer := read(t, reader, ref)
			if want := strings.Count(string(matches), "\n"); accounted(answer) != want {
				t.Errorf("git grep finds %d lines:\n%.1000s", want, answer.Text())
			}
			unnamed := 0
			for match := range strings.Lines(string(matches)) {
				if place := strings.SplitN(match, ":", 3); !isNamed(answer, place[0], place[1]) {
					unnamed++
				}
			}
			if defining := definingTotal.FindStringSubmatch(answer.Text() + "definitions: 0"); unnamed > number(defining[1]) {
				t.Errorf("%d lines are neither shown nor listed:\n%.2000s", unnamed, answer.Text())
			}
		}
	}
}

func TestWhatIsNotReadAsCodeIsListed(t *testing.T) {
	reader := lookup.New(pin(t, testkit.NewRepo(t, testkit.Files{
		"README.md":      "price\n",
		"cart.blade.php": "<p>\n{{ price($item) }}\n",
		"cart.haml":      "= price(item)\n",
		"cart.pl":        "s/'//; price();\n",
		"named.js":       "run(function first() {})\n",
		"keys.ini":       "password = heronish\n",
		"wide.js":        strings.Repeat("a, ", 6000) + "price(), " + strings.Repeat("a, ", 6000),
	}, testkit.Files{"b": "1\n"}).Dir, "HEAD"))
	for _, ref := range []string{"uses:price", "def:price"} {
		text := read(t, reader, ref).Text()
		for _, want := range []string{
			"in the languages that are read; spelled on 3 lines in templates or files whose language is not read; also spelled on 2 other lines, which search:price",
			"cart.blade.php:2-2", "2 |{{ price($item) }}\n", "1 |= price(item)\n", "1 |s/'//; price();\n", "|wide.js: 1\n", "|README.md: 1\n",
		} {
			if !strings.Contains(text, want) {
				t.Errorf("%s lacks %q:\n%s", ref, want, text)
			}
		}
	}
	if text := read(t, reader, "uses:first").Text(); !strings.Contains(text, "(0 in all; left out as definitions: 1;") {
		t.Errorf("the name of a function expression is no definition:\n%s", text)
	}
	if answer := read(t, reader, "uses:heronish"); accounted(answer) != 0 {
		t.Errorf("a masked word can be guessed:\n%s", answer.Text())
	}
}

func TestScalaNeedsNoBraces(t *testing.T) {
	reader := lookup.New(pin(t, testkit.NewRepo(t, testkit.Files{
		"a.scala": "object Cart {\n  def size = 1\n  private[shop] def total(n: Int): Int =\n    n + size\n  def clear() = {\n  }\n}\ncase class Item(n: Int)\n",
	}, testkit.Files{"b": "1\n"}).Dir, "HEAD"))
	for name, want := range map[string]string{"size": "2-2 Cart.size", "total": "3-4 Cart.total", "clear": "5-6 Cart.clear", "Item": "8-8 Item", "Cart": "1-7 Cart"} {
		if found := read(t, reader, "def:"+name).Found; len(found) != 1 || fmt.Sprint(found[0].StartLine, "-", found[0].EndLine, " ", found[0].Name) != want {
			t.Errorf("def:%s found %v", name, found)
		}
	}
}

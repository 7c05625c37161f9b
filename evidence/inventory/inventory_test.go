package inventory

import (
	"testing"
)

func TestRunsTests(t *testing.T) {
	for command, want := range map[string]bool{
		"uv run --frozen pytest -q": true, "python -m unittest discover": true, "cd web && npx vitest run": true,
		"bundle exec rspec spec/": true, "bundle exec rake": true, "./gradlew --no-daemon check": true, "pnpm run test:unit": true,
		"cargo +nightly test --all": true, "bin/rails test": true, `FLAGS="-a -b" make integration-test`: true,
		"pip install pytest": false, "echo go test": false, "# go test ./...": false, "npm run build": false,
		"mvn verify -DskipTests": false, "make latest": false, "pytest-cov": false, "bundle exec rake release": false,
	} {
		if runsTests(command) != want {
			t.Errorf("runsTests(%q) is not %t", command, want)
		}
	}
}

func TestCountsTests(t *testing.T) {
	for path, text := range map[string]string{
		"src/lib.rs":      "#[test]\nfn a() {}\n// #[test]\n#[tokio::test]\nasync fn b() {\n}\n",
		"a/CartTest.java": "@TestInstance(X)\nclass A {\n  @Test\n  public void testA() {\n  }\n  @ParameterizedTest\n  @ValueSource(ints = {1})\n  public void testB(int n) {}\n}\n",
		"a/cart_test.go":  "package a\nfunc TestA(t *testing.T) {}\nfunc TestB(t *testing.T) {}\nfunc Testify() {}\n",
	} {
		if got := factsOf(path, text, nil).test; got == nil || *got.Tests != 2 {
			t.Errorf("%s: got %+v, want 2 tests", path, got)
		}
	}
	if got := factsOf("a/broken_test.go", "func (", nil).test; got == nil || got.Tests != nil {
		t.Errorf("a file that does not parse gave %+v, want an unknown count", got)
	}
}

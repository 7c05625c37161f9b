package neighbors_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestACallOnANewObjectIsACaller(t *testing.T) {
	const braced = "class Cart {\n  int total() {\n    return 1;\n  }\n}\n"
	for extension, c := range map[string]struct{ cart, caller string }{
		"java": {braced, "class Shop { int pay() { return new Cart(f(1)).total(); } }\n"},
		"cs":   {braced, "class Shop { int pay() { return new Cart().total(); } }\n"},
		"py":   {"class Cart:\n    def total():\n        return 1\n", "def pay(): return Cart(1).total()\n"},
		"rb":   {"class Cart\n  def total()\n    1\n  end\nend\n", "def pay; Cart.new(1).total; end\n"},
	} {
		cart, shop := "cart."+extension, "shop."+extension
		repo := testkit.NewRepo(t,
			testkit.Files{cart: c.cart, shop: c.caller},
			testkit.Files{cart: strings.Replace(c.cart, "total()", "total(n)", 1)})
		if got := summary(discover(t, repo)); !slices.Contains(got, "caller total "+shop+":1-1") {
			t.Errorf("%s: got %q", extension, got)
		}
	}
}

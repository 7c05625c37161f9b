package testreport

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

type element struct {
	XMLName    xml.Name
	Attributes []xml.Attr `xml:",any,attr"`
	Children   []element  `xml:",any"`
	Text       string     `xml:",chardata"`
}

// FuzzScannerAgreesWithEncodingXML compares the two on the first element of whatever encoding/xml accepts.
func FuzzScannerAgreesWithEncodingXML(f *testing.F) {
	f.Add(samples(f)["junit.xml"])
	f.Add(`<?xml version="1.0"?><!-- it's <b> --><a b='"&gt;>' c = "&amp;lt;&#x41;"><d>x &lt; <![CDATA[<&amp;]]]></d><e/><?f g?></a>`)
	f.Add(`<a><?note it's here?><b c="&#xe9;&#233;"/></a>`)
	f.Add(`<:/>`)
	f.Add(`<a><!--><b/>--><!---><c/>--><!----></a>`)
	onlyPrefix := regexp.MustCompile(`<[^\s/>]*:[\s/>]`) // XML namespaces forbid such a name, and encoding/xml lets it pass.
	f.Fuzz(func(t *testing.T, text string) {
		var want element
		hasDirective := strings.Count(text, "<!") > strings.Count(text, "<!--")+strings.Count(text, "<![CDATA[")
		if hasDirective || onlyPrefix.MatchString(text) || strings.Count(text, "<") > maxDepth || len(text) > excerptHead || xml.Unmarshal([]byte(text), &want) != nil {
			return
		}
		x := &xmlScanner{in: bufio.NewReader(strings.NewReader(text))}
		err := fmt.Errorf("no %s", want.XMLName.Local)
		for range x.children() {
			err = want.compare(x)
			break
		}
		if err != nil || x.err != nil {
			t.Errorf("%q: %v, %v", text, err, x.err)
		}
	})
}

func (e element) compare(x *xmlScanner) error {
	if !strings.HasSuffix(strings.Trim(e.XMLName.Local, ":"), x.name) {
		return fmt.Errorf("got <%s>, want <%s>", x.name, e.XMLName.Local)
	}
	seen := map[string]bool{} // encoding/xml lets an attribute repeat.
	for _, a := range e.Attributes {
		if got := x.attr(a.Name.Local); a.Name.Space == "" && !seen[a.Name.Local] && !sameWords(got, a.Value) {
			return fmt.Errorf("%s is %q, want %q", a.Name.Local, got, a.Value)
		}
		seen[a.Name.Local] = true
	}
	if len(e.Children) == 0 {
		if got := x.text(); !sameWords(got, e.Text) {
			return fmt.Errorf("got the text %q, want %q", got, e.Text)
		}
		return nil
	}
	count := 0
	for range x.children() {
		if count++; count <= len(e.Children) {
			if err := e.Children[count-1].compare(x); err != nil {
				return err
			}
		}
	}
	if count != len(e.Children) {
		return fmt.Errorf("got %d children, want %d", count, len(e.Children))
	}
	return nil
}

// sameWords allows for the two ways to normalise line ends, and for the scanner's reading &#128; to &#159; as a browser does.
func sameWords(got, want string) bool {
	return slices.Equal(strings.Fields(plain(got)), strings.Fields(plain(want))) ||
		strings.ContainsFunc(want, func(r rune) bool { return 128 <= r && r <= 159 })
}

package secret

import "testing"

func TestMarkerSplitsNoEscape(t *testing.T) {
	// Each row is what stands before a find, the find, what follows it, and the result.
	for _, row := range [][4]string{
		{`'bad\x`, `01name`, `'`, `'bad[masked]'`},
		{`'a\u00`, `e9name`, `'`, `'a[masked]'`},
		{`'a\u{1F`, `600}name`, `'`, `'a[masked]'`},
		{`"a\`, `"name`, `"`, `"a[masked]"`},
		{`"a\\x`, `01name`, `"`, `"a\\x[masked]"`},
		{`"a\x01`, `name`, `"`, `"a\x01[masked]"`},
		{`"`, `name\`, `"b"`, `"[masked]\"b"`},
		{`"`, `name\\`, `"`, `"[masked]"`},
	} {
		s := &scan{text: row[0] + row[1] + row[2], found: []span{{len(row[0]), len(row[0] + row[1]), unaccused}}}
		if got := s.replace(s.text); got != row[3] {
			t.Errorf("%s: got %s, want %s", s.text, got, row[3])
		}
	}
	if got := MaskFile("b.ts", `log('cookie: bad\x01name=sugar')`); got != `log('cookie: bad[masked]=sugar')` {
		t.Errorf("got %s", got)
	}
}

package paging

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

type record struct {
	Name  string   `json:"name"`
	Lines []string `json:"lines"`
}

func TestPagesHoldEverythingOnce(t *testing.T) {
	var records []record
	var want, got []string
	for i, count := range []int{1, 3000, 0, 40, 40, 40, 40, 40, 40, 700} {
		r := record{Name: fmt.Sprint("r", i)}
		for line := range count {
			r.Lines = append(r.Lines, fmt.Sprintf("line <%d> of record %d, with some é padding", line, i))
			want = append(want, r.Name+r.Lines[line])
		}
		records = append(records, r)
	}
	for cursor, more := "", true; more; more = cursor != "" {
		p, err := Of(records, cursor)
		if size := len(page.Marshal(p)); err != nil || size > page.MaxBytes {
			t.Fatalf("page of %d bytes, %v", size, err)
		}
		for _, item := range p.Items {
			var r record
			if err := json.Unmarshal(item, &r); err != nil {
				t.Fatal(err)
			}
			for _, line := range r.Lines {
				got = append(got, r.Name+line)
			}
		}
		cursor = p.NextCursor
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %d lines, want %d, in order", len(got), len(want))
	}
}

func TestFitMarksItsCuts(t *testing.T) {
	fitted := Fit(page.Marshal(record{strings.Repeat("é", 20_000), make([]string, 9000)}), 2000)
	var got record
	if err := json.Unmarshal(fitted, &got); err != nil || len(fitted) > 2000 {
		t.Fatalf("%d bytes, %v", len(fitted), err)
	}
	if !strings.HasSuffix(got.Name, "more bytes]") || !strings.HasSuffix(got.Lines[len(got.Lines)-1], "more items]") {
		t.Errorf("cuts are not marked: %s", fitted)
	}
}

func TestAnUnknownCursorIsRefused(t *testing.T) {
	for _, cursor := range []string{"x", "5.0", "-1.0"} {
		if _, err := Of([]int{1}, cursor); !errors.Is(err, fault.ErrBad) {
			t.Errorf("%s gives %v", cursor, err)
		}
	}
}

func TestFitListKeepsEveryItemAndTheCount(t *testing.T) {
	text := "25 faults:" + strings.Repeat("\n- /at: "+strings.Repeat("a line\n", 500), 20) + "\nand 5 more"
	got := FitList(text, 4000)
	if len(got) > 4000 || strings.Count(got, "\n- /at: a line") != 20 || !strings.HasSuffix(got, "\nand 5 more") {
		t.Errorf("got %d bytes:\n%s", len(got), got)
	}
}

func TestALongItemIsEncodedOnceForAllOfItsPages(t *testing.T) {
	var long Long
	item, made, pages := record{Lines: slices.Repeat([]string{"a line"}, 20_000)}, 0, 0
	cursor := ""
	for ; pages == 0 || cursor != ""; pages++ {
		got, err := long.Of("first", func() any { made++; return item }, cursor)
		if want, _ := Of([]record{item}, cursor); err != nil || string(page.Marshal(got)) != string(page.Marshal(want)) {
			t.Fatalf("page %q differs: %v", cursor, err)
		}
		cursor = got.NextCursor
	}
	if _, _ = long.Of("second", func() any { made++; return item }, "0.1"); pages < 3 || made != 2 {
		t.Errorf("two versions, of %d pages, were made %d times", pages, made)
	}
}

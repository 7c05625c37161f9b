package testhistory

import (
	"strconv"

	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// Paging picks a page of a list.
type Paging struct {
	Cursor string `json:"cursor,omitempty"`
	// All lifts the limits on a page's length and size.
	All bool `json:"all,omitempty" schema:"-"`
}

// Listing says how long a list is, and how to get the rest of it.
type Listing struct {
	Total      int    `json:"total"`
	NextCursor string `json:"next_cursor,omitempty"`
}

// IsEmpty says that the list has no item on any page.
func (l Listing) IsEmpty() bool { return l.Total == 0 }

// span returns the part of a list of total items that the cursor starts, at most limit long.
func (p Paging) span(total, limit int) (from, to int, err error) {
	if p.Cursor != "" {
		if from, err = strconv.Atoi(p.Cursor); err != nil || from < 0 || from >= total {
			return 0, 0, page.BadCursor(p.Cursor)
		}
	}
	if p.All {
		return from, total, nil
	}
	return from, min(total, from+min(limit, maxItems)), nil
}

func nextCursor(to, total int) string {
	if to == total {
		return ""
	}
	return strconv.Itoa(to)
}

// room is how many bytes a list may take beside other fields of so many. It is not positive where there is no limit.
func (s Scope) room(taken int) int {
	const plainFields = 1200
	return s.PageBytes - plainFields - taken
}

// paginate shows the page of items that fits in limit items and budget bytes.
func paginate[T, Shown any](p Paging, items []T, limit, budget int, show func(T) Shown) ([]Shown, Listing, error) {
	from, to, err := p.span(len(items), limit)
	shown := lists.Map(items[from:to], show)
	if !p.All && budget > 0 && len(shown) > 0 {
		shown = shown[:max(1, len(page.First(shown, budget)))]
	}
	return shown, Listing{len(items), nextCursor(from+len(shown), len(items))}, err
}

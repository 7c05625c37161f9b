// Package paging splits and shortens the results of tools, so that each fits what a host shows.
package paging

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/qa-orch/qa-orch/core/page"
)

// ItemBytes is the share of a result that its items may take. The rest is for other fields, and for a host that adds spaces.
const ItemBytes = page.MaxBytes - 1200

// Page is a run of items from a longer list.
type Page struct {
	Items      []json.RawMessage `json:"items"`
	Total      int               `json:"total"`
	NextCursor string            `json:"next_cursor,omitempty"`
}

// Of returns the page of items that starts at cursor. An item too large for a page comes as
// several, which repeat its plain fields and share out its lists.
func Of[T any](items []T, cursor string) (Page, error) {
	return pageOf(len(items), func(i int) []json.RawMessage { return split(page.Marshal(items[i])) }, cursor)
}

// Long pages through one item of any size. It keeps the pieces of the latest, so that each page does not encode all of it.
type Long struct {
	mu      sync.Mutex
	version string
	pieces  []json.RawMessage
}

// Of is the package's Of for that one item, which is made afresh for a first page or another version.
func (l *Long) Of(version string, item func() any, cursor string) (Page, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if cursor == "" || version != l.version {
		l.version, l.pieces = version, split(page.Marshal(item()))
	}
	return pageOf(1, func(int) []json.RawMessage { return l.pieces }, cursor)
}

func pageOf(total int, piecesOf func(index int) []json.RawMessage, cursor string) (Page, error) {
	var index, piece int
	if cursor != "" {
		if _, err := fmt.Sscanf(cursor, "%d.%d", &index, &piece); err != nil || index < 0 || index >= total || piece < 0 {
			return Page{}, page.BadCursor(cursor)
		}
	}
	result, room := Page{Items: []json.RawMessage{}, Total: total}, ItemBytes
	for ; index < total; index, piece = index+1, 0 {
		for pieces := piecesOf(index); piece < len(pieces); piece++ {
			if room -= len(pieces[piece]) + 1; room < 0 && len(result.Items) > 0 {
				result.NextCursor = fmt.Sprintf("%d.%d", index, piece)
				return result, nil
			}
			result.Items = append(result.Items, pieces[piece])
		}
	}
	return result, nil
}

// Fit shortens the longest strings and lists in data until it has at most limit bytes. Each cut is marked.
func Fit(data []byte, limit int) []byte {
	fitted := data
	for longest := limit; len(fitted) > limit && longest > 0; longest = longest * 3 / 4 {
		fitted = shorten(data, longest)
	}
	return fitted
}

// CutText shortens text to about limit bytes, and says so.
func CutText(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return fmt.Sprintf("%s… [%d more bytes]", strings.ToValidUTF8(text[:limit], ""), len(text)-limit)
}

// FitList shortens a dashed list to limit bytes. It cuts the middle out of the longest items, as a fault ends with its fix.
func FitList(text string, limit int) string {
	const dash = "\n- "
	fitted := text
	for half := limit / 2; len(fitted) > limit && half > 0; half = half * 7 / 8 {
		items := strings.Split(text, dash)
		for i, item := range items {
			if len(item) > 2*half {
				items[i] = strings.ToValidUTF8(item[:half]+"…"+item[len(item)-half:], "")
			}
		}
		fitted = strings.Join(items, dash)
	}
	return CutText(fitted, limit)
}

// shorten cuts each string to longest bytes, and each list to a tenth as many items.
func shorten(value jsontext.Value, longest int) []byte {
	var parts [][]byte
	switch value.Kind() {
	case '"':
		text, _ := jsontext.AppendUnquote(nil, value)
		return page.Marshal(CutText(string(text), longest))
	case '[':
		elements := children(value)
		for _, element := range elements[:min(len(elements), longest/10)] {
			parts = append(parts, shorten(element, longest))
		}
		if len(parts) < len(elements) {
			parts = append(parts, fmt.Appendf(nil, `"… [%d more items]"`, len(elements)-len(parts)))
		}
		return enclose("[", parts, "]")
	case '{':
		for members := children(value); len(members) > 0; members = members[2:] {
			parts = append(parts, member(members[0], shorten(members[1], longest)))
		}
		return enclose("{", parts, "}")
	default:
		return value
	}
}

// split divides a large object into pieces that each fit a page.
func split(item jsontext.Value) (pieces []json.RawMessage) {
	if len(item) <= ItemBytes || item.Kind() != '{' {
		return []json.RawMessage{Fit(item, ItemBytes)}
	}
	var plain [][]byte
	var lists []jsontext.Value
	for members := children(item); len(members) > 0; members = members[2:] {
		if members[1].Kind() == '[' && len(members[1]) > ItemBytes/10 {
			lists = append(lists, members[:2]...)
		} else {
			plain = append(plain, member(members[0], members[1]))
		}
	}
	if len(lists) == 0 {
		return []json.RawMessage{Fit(item, ItemBytes)}
	}
	for ; len(lists) > 0; lists = lists[2:] {
		room := max(ItemBytes-len(enclose("{", plain, "}"))-len(lists[0])-4, ItemBytes/2)
		for elements := children(lists[1]); len(elements) > 0; {
			var share [][]byte
			for left := room; len(elements) > 0 && (len(share) == 0 || len(elements[0]) < left); elements = elements[1:] {
				share, left = append(share, elements[0]), left-len(elements[0])-1
			}
			piece := enclose("{", append(plain[:len(plain):len(plain)], member(lists[0], enclose("[", share, "]"))), "}")
			pieces = append(pieces, Fit(piece, ItemBytes))
		}
	}
	return pieces
}

// children lists an array's elements, or an object's keys and values in turn.
func children(value jsontext.Value) (values []jsontext.Value) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != ']' && decoder.PeekKind() != '}' {
		var child jsontext.Value
		child, err = decoder.ReadValue()
		values = append(values, child.Clone())
	}
	return values
}

func member(key, value []byte) []byte { return bytes.Join([][]byte{key, value}, []byte(":")) }

func enclose(open string, parts [][]byte, end string) []byte {
	return fmt.Append(nil, open, string(bytes.Join(parts, []byte(","))), end)
}

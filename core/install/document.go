package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// document is JSON as people write it, with comments, trailing commas and their own layout.
// It is edited as text, at offsets from the parser, so that every other byte stays.
type document []byte

// maxBrackets keeps the parser, which recurses, within its stack.
const maxBrackets = 1 << 20

// parse returns the document's syntax tree, or nil if it holds nothing but space and comments.
func (d document) parse() (*hujson.Value, error) {
	if bytes.Count(d, []byte("["))+bytes.Count(d, []byte("{")) > maxBrackets {
		return nil, fmt.Errorf("it has more than %d objects and arrays", maxBrackets)
	}
	text := slices.Concat(d, []byte("\n")) // A last comment has to end.
	if bytes.HasPrefix(text, []byte(byteOrderMark)) {
		copy(text, "   ")
	}
	if hujson.Extra(text).IsValid() {
		return nil, nil
	}
	root, err := hujson.Parse(text)
	return &root, err
}

// walk follows path as far as it exists, and returns the last value with the rest of the path.
// Of members with one name it takes the last, as hosts do.
func walk(value *hujson.Value, path []string) (*hujson.Value, []string, error) {
	for i, name := range path {
		object, isObject := value.Value.(*hujson.Object)
		if !isObject && value.Value.Kind() != 'n' {
			return nil, nil, fmt.Errorf("%s is not an object", cmp.Or(strings.Join(path[:i], "."), "its content"))
		}
		var next *hujson.Value
		for j := 0; isObject && j < len(object.Members); j++ {
			if object.Members[j].Name.Value.(hujson.Literal).String() == name {
				next = &object.Members[j].Value
			}
		}
		if next == nil {
			return value, path[i:], nil
		}
		value = next
	}
	return value, nil, nil
}

// get returns the value at path as plain JSON, or nil if there is none.
func (d document) get(path ...string) ([]byte, error) {
	root, err := d.parse()
	if err != nil || root == nil {
		return nil, err
	}
	value, rest, err := walk(root, path)
	if err != nil || len(rest) > 0 {
		return nil, err
	}
	return plain(value), nil
}

func plain(value *hujson.Value) []byte {
	minimal := value.Clone()
	minimal.Minimize()
	return minimal.Pack()
}

// set returns the document with value at path, making objects on the way.
func (d document) set(value any, path ...string) (document, error) {
	root, err := d.parse()
	if err != nil {
		return nil, err
	}
	if root == nil {
		if len(bytes.TrimPrefix(d, []byte(byteOrderMark))) > 0 && !bytes.HasSuffix(d, []byte("\n")) {
			d = d.splice(len(d), len(d), "\n")
		}
		return d.splice(len(d), len(d), "{}\n").set(value, path...)
	}
	at, rest, err := walk(root, path)
	switch {
	case err != nil:
		return nil, err
	case len(rest) > 0 && at.Value.Kind() == 'n':
		return d.splice(at.StartOffset, at.EndOffset, "{}").set(value, path...)
	case len(rest) > 0:
		return d.addMember(at, rest[0], d.indentUnit(root), len(path)-len(rest)).set(value, path...)
	case string(plain(at)) == encode(value):
		return d, nil
	default:
		return d.splice(at.StartOffset, at.EndOffset, encode(value)), nil
	}
}

// addMember ends an object, which lies depth levels down, with a member whose value is null.
func (d document) addMember(at *hujson.Value, name, unit string, depth int) document {
	closing := at.EndOffset - 1
	end := len(bytes.TrimRight(d[:closing], " \t\r\n"))
	indent := "\n" + strings.Repeat(unit, depth)
	member := indent + unit + encode(name) + ": null"
	if !bytes.Contains(d[end:closing], []byte("\n")) {
		member += indent
	}
	d = d.splice(end, end, member)
	if members := at.Value.(*hujson.Object).Members; len(members) > 0 {
		if last := members[len(members)-1].Value; last.AfterExtra == nil { // It has no trailing comma.
			d = d.splice(last.EndOffset, last.EndOffset, ",")
		}
	}
	return d
}

// indentUnit is the indentation of the document's first member, or two spaces.
func (d document) indentUnit(root *hujson.Value) string {
	if members := root.Value.(*hujson.Object).Members; len(members) > 0 {
		before := d[:members[0].Name.StartOffset]
		if unit := before[bytes.LastIndexByte(before, '\n')+1:]; len(unit) > 0 && len(bytes.Trim(unit, " \t")) == 0 {
			return string(unit)
		}
	}
	return "  "
}

// splice replaces a range with text, in the document's own line endings.
func (d document) splice(start, end int, text string) document {
	if bytes.Contains(d, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return slices.Concat(d[:start], []byte(text), d[end:])
}

func encode(value any) string {
	text, _ := json.Marshal(value) // Only strings, and records of them, come here.
	return string(text)
}

// Package tree reads and writes syntax trees in the module ABI's one form for every language.
// A tree is used as it was sent, so reading one takes no time.
package tree

import (
	"encoding/binary"
	"iter"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"
)

// Error is the kind of a node that holds text which did not parse.
const Error = "ERROR"

// The offsets of a node's parts, which docs/reference/module-abi.md describes.
const (
	kindAt, fieldAt, startAt, endAt, sizeAt, parentAt = 0, 2, 4, 8, 12, 16

	nodeBytes = 20
	namedBit  = 1 << 15
)

type tree struct {
	text, nodes string
	path        string
	names       []string
	lineStarts  []int
}

// Node is a place in a tree. The zero Node stands for none, and has only Exists.
type Node struct {
	tree  *tree
	index int
}

// Read returns the root of the tree that the host made of text.
func Read(data, text string) Node {
	namesEnd := 4 + word(data, 0)
	return Node{tree: &tree{text: text, nodes: data[namesEnd:], names: strings.Split(data[4:namesEnd], "\x00")}}
}

// In names the file of a node's tree, and returns the node.
func (n Node) In(path string) Node {
	n.tree.path = path
	return n
}

// Path is the node's file, or "" for code that has none.
func (n Node) Path() string { return n.tree.path }

func word(data string, at int) int {
	b := data[at : at+4]
	return int(uint32(b[0]) | uint32(b[1])<<8 | uint32(b[2])<<16 | uint32(b[3])<<24)
}

func (n Node) part(at int) int { return word(n.tree.nodes, n.index*nodeBytes+at) }

// Exists is false for the zero Node.
func (n Node) Exists() bool { return n.tree != nil }

// Kind is the grammar's name for the node, such as "call_expression", or a token's own text.
func (n Node) Kind() string { return n.tree.names[n.part(kindAt)&(namedBit-1)] }

// Named is false for a keyword or a punctuation mark.
func (n Node) Named() bool { return n.part(kindAt)&namedBit != 0 }

// IsComment is true for a comment of any kind.
func (n Node) IsComment() bool { return strings.HasSuffix(n.Kind(), "comment") }

// Field is the node's role in its parent, such as "body", or "".
func (n Node) Field() string { return n.tree.names[n.part(kindAt)>>(8*fieldAt)] }

// Start is the offset of the node's first byte.
func (n Node) Start() int { return n.part(startAt) }

// End is the offset after the node's last byte.
func (n Node) End() int { return n.part(endAt) }

// Text is the node's code.
func (n Node) Text() string { return n.tree.text[n.Start():n.End()] }

// Source is the text of the whole file.
func (n Node) Source() string { return n.tree.text }

// Position is the line and the column of an offset in the node's file. Both count from 1, the column in characters.
func (n Node) Position(offset int) (line, column int) {
	t := n.tree
	if t.lineStarts == nil {
		t.lineStarts = []int{0}
		for line := range strings.Lines(t.text) {
			if strings.HasSuffix(line, "\n") {
				t.lineStarts = append(t.lineStarts, t.lineStarts[len(t.lineStarts)-1]+len(line))
			}
		}
	}
	line = sort.SearchInts(t.lineStarts, offset+1)
	return line, 1 + utf8.RuneCountInString(t.text[t.lineStarts[line-1]:offset])
}

// Parent is the node that holds this one.
func (n Node) Parent() Node {
	if n.index == 0 {
		return Node{}
	}
	return Node{n.tree, n.part(parentAt)}
}

// First is the node's first child.
func (n Node) First() Node {
	if n.part(sizeAt) == 1 {
		return Node{}
	}
	return Node{n.tree, n.index + 1}
}

// Next is the sibling after the node.
func (n Node) Next() Node {
	next := Node{n.tree, n.index + n.part(sizeAt)}
	if next.index*nodeBytes == len(n.tree.nodes) || next.part(parentAt) != n.part(parentAt) {
		return Node{}
	}
	return next
}

// Previous is the sibling before the node.
func (n Node) Previous() Node {
	parent := n.part(parentAt)
	for i := n.index - 1; i > parent; {
		previous := Node{n.tree, i}
		if i = previous.part(parentAt); i == parent {
			return previous
		}
	}
	return Node{}
}

// Children yields the nodes right under this one, tokens included.
func (n Node) Children() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for child := n.First(); child.Exists() && yield(child); {
			child = child.Next()
		}
	}
}

// Child is the first child in a field.
func (n Node) Child(field string) Node {
	for child := range n.Children() {
		if child.Field() == field {
			return child
		}
	}
	return Node{}
}

// Walk visits the node and all under it in source order. Where visit returns false, it passes over that node's children.
func (n Node) Walk(visit func(Node) bool) {
	for end := n.index + n.part(sizeAt); n.index < end; {
		if visit(n) {
			n.index++
		} else {
			n.index += n.part(sizeAt)
		}
	}
}

// Find lists the nodes of one kind in and under this one, in source order. It is far quicker than Walk.
func (n Node) Find(kind string) (found []Node) {
	id, nodes := slices.Index(n.tree.names, kind), n.tree.nodes
	for i, end := n.index, n.index+n.part(sizeAt); i < end && id >= 0; i++ {
		if at := i * nodeBytes; nodes[at] == byte(id) && nodes[at+1]&^(namedBit>>8) == byte(id>>8) {
			found = append(found, Node{n.tree, i})
		}
	}
	return found
}

// Builder writes a tree, for the host. Its zero value is ready.
type Builder struct {
	nodes []byte
	names []byte
	ids   map[string]uint16
	open  []uint32
}

// Open starts a node under the one that is open.
func (b *Builder) Open(kind, field string, named bool, start, end int) {
	id, parent := b.id(kind), uint32(0)
	if named {
		id |= namedBit
	}
	if len(b.open) > 0 {
		parent = b.open[len(b.open)-1]
	}
	b.open = append(b.open, uint32(len(b.nodes)/nodeBytes))
	if cap(b.nodes)-len(b.nodes) < nodeBytes {
		b.nodes = slices.Grow(b.nodes, 2*len(b.nodes))
	}
	for _, part := range [...]uint32{uint32(id) | uint32(b.id(field))<<(8*fieldAt), uint32(start), uint32(end), 0, parent} {
		b.nodes = binary.LittleEndian.AppendUint32(b.nodes, part)
	}
}

// Close ends the node that was opened last.
func (b *Builder) Close() {
	last := len(b.open) - 1
	binary.LittleEndian.PutUint32(b.nodes[b.open[last]*nodeBytes+sizeAt:], uint32(len(b.nodes)/nodeBytes)-b.open[last])
	b.open = b.open[:last]
}

func (b *Builder) id(name string) uint16 {
	if name == "" {
		return 0
	}
	if b.ids == nil {
		b.ids = map[string]uint16{}
	}
	id := b.ids[name]
	if id == 0 {
		id = uint16(len(b.ids) + 1)
		b.ids[name], b.names = id, append(append(b.names, 0), strings.ReplaceAll(name, "\x00", `\0`)...)
	}
	return id
}

// String is the tree, once its root is closed.
func (b *Builder) String() string {
	return string(binary.LittleEndian.AppendUint32(nil, uint32(len(b.names)))) + string(b.names) + string(b.nodes)
}

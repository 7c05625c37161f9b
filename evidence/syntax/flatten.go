//go:build cgo

package syntax

/*
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// What follows of tree-sitter's api.h is linked in by its Go bindings.
typedef struct { uint32_t context[4]; const void *id, *tree; } TSNode;
typedef struct { uint32_t row, column; } TSPoint;
void ts_set_allocator(void *(*)(size_t), void *(*)(size_t, size_t), void *(*)(void *, size_t), void (*)(void *));
TSNode ts_tree_cursor_current_node(const void *);
uint16_t ts_tree_cursor_current_field_id(const void *);
bool ts_tree_cursor_goto_first_child(void *);
bool ts_tree_cursor_goto_next_sibling(void *);
bool ts_tree_cursor_goto_parent(void *);
bool ts_node_is_named(TSNode);
uint16_t ts_node_symbol(TSNode);
uint32_t ts_node_start_byte(TSNode);
uint32_t ts_node_end_byte(TSNode);
TSPoint ts_node_start_point(TSNode);
TSPoint ts_node_end_point(TSNode);

typedef struct { uint16_t kind, field; uint32_t start, end, first_line, last_line, depth, size; bool named; } flat_node;

// copy_nodes writes the named nodes, or with tokens all nodes, in source order, each with its depth, and returns their number.
static uint32_t copy_nodes(void *cursor, flat_node *out, bool tokens) {
	uint32_t count = 0, depth = 0;
	for (;;) {
		TSNode node = ts_tree_cursor_current_node(cursor);
		bool named = ts_node_is_named(node);
		if (named || tokens) {
			uint32_t first = ts_node_start_point(node).row + 1;
			TSPoint end = ts_node_end_point(node);
			uint32_t last = end.column == 0 && end.row >= first ? end.row : end.row + 1;
			out[count++] = (flat_node){ts_node_symbol(node), ts_tree_cursor_current_field_id(cursor),
				ts_node_start_byte(node), ts_node_end_byte(node), first, last, depth, 1, named};
			if (ts_tree_cursor_goto_first_child(cursor)) {
				depth++;
				continue;
			}
		}
		while (!ts_tree_cursor_goto_next_sibling(cursor)) {
			if (!ts_tree_cursor_goto_parent(cursor)) return count;
			depth--;
		}
	}
}
*/
import "C"

import (
	"iter"
	"slices"
	"sync"
	"unsafe"

	sitter "github.com/tree-sitter/go-tree-sitter"
)

// useSystemAllocator undoes the bindings' allocator, which crosses from C to Go and back to reach the same malloc.
var useSystemAllocator = sync.OnceFunc(func() { C.ts_set_allocator(nil, nil, nil, nil) })

// node is a named node, followed by all that lie under it. It is nil for no node.
type node []C.flat_node

// rooms hold the copies of trees that have been read, for the next.
var rooms = sync.Pool{New: func() any { return new(node) }}

// copyTree copies a tree in one call to C. Walking it through the bindings takes several calls
// for each node, and longer than parsing it.
func copyTree(tree *sitter.Tree, tokens bool, room *node) node {
	cursor := tree.Walk()
	defer cursor.Close()
	count := int(tree.RootNode().DescendantCount())
	*room = slices.Grow((*room)[:0], count)
	nodes := (*room)[:count]
	nodes = nodes[:C.copy_nodes(unsafe.Pointer(cursor), &nodes[0], C.bool(tokens))] // A TreeCursor holds only the C cursor.
	for i, parent := range slices.Backward(nodes) {
		for next := i + 1; next < len(nodes) && nodes[next].depth > parent.depth; next += int(nodes[next].size) {
			nodes[i].size += nodes[next].size
		}
	}
	return nodes
}

func (n node) kind() int  { return int(n[0].kind) }
func (n node) start() int { return int(n[0].start) }
func (n node) end() int   { return int(n[0].end) }
func (n node) span() Span { return Span{int(n[0].first_line), int(n[0].last_line)} }

func (n node) children() iter.Seq[node] {
	return func(yield func(node) bool) {
		for i := 1; i < len(n) && yield(n[i:i+int(n[i].size)]); {
			i += int(n[i].size)
		}
	}
}

// field returns the child in the first of the fields that is filled.
func (n node) field(ids ...uint16) node {
	for _, id := range ids {
		for child := range n.children() {
			if id != 0 && uint16(child[0].field) == id {
				return child
			}
		}
	}
	return nil
}

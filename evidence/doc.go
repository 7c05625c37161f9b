// Package evidence pins a git change and checks what is said about it.
//
// [Resolve] turns a [Selection] into a [Range] of two commits, and [Range.Diff] turns that into a [Change].
// Every read of the commits goes through the Change, which refuses excluded files and masks secrets.
// [Change.Cite] and [Change.Anchor] hold refs and quotes against the commits' bytes.
package evidence

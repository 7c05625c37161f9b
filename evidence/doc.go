// Package evidence pins a git change and checks what is said about it.
package evidence

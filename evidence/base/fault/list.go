package fault

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const shownFaults = 20

// Fault is one mistake in a JSON document.
type Fault struct {
	// Pointer is the JSON pointer of the mistake.
	Pointer string `json:"pointer"`
	// Message says what is wrong and how to fix it.
	Message string `json:"message"`
	// Kind is set where a program acts on the fault.
	Kind Kind `json:"-"`
}

// Kind sorts faults. Each package declares those that it reports.
type Kind string

func (f Fault) String() string {
	if f.Pointer == "" {
		return f.Message
	}
	return f.Pointer + ": " + f.Message
}

// List gathers every mistake of one call, so that one retry can fix them all.
type List []Fault

// Add records a mistake at pointer.
func (f *List) Add(pointer, format string, args ...any) { f.AddKind("", pointer, format, args...) }

// AddKind is Add for a mistake that a program acts on.
func (f *List) AddKind(kind Kind, pointer, format string, args ...any) {
	*f = append(*f, Fault{pointer, fmt.Sprintf(format, args...), kind})
}

// Under returns the faults of a value that stands at pointer in a larger document.
func (f List) Under(pointer string) List {
	moved := make(List, len(f))
	for i, fault := range f {
		moved[i] = Fault{pointer + fault.Pointer, fault.Message, fault.Kind}
	}
	return moved
}

// Pointer extends a JSON pointer by indexes and plain keys.
func Pointer(parent string, tokens ...any) string {
	for _, token := range tokens {
		parent += fmt.Sprint("/", token)
	}
	return parent
}

// Err returns the faults as an error that matches ErrBad, or nil where there are none.
func (f List) Err() error {
	if len(f) == 0 {
		return nil
	}
	return f
}

// Is makes List match ErrBad.
func (f List) Is(target error) bool { return target == ErrBad }

func (f List) Error() string {
	if len(f) == 1 {
		return f[0].String()
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%d faults:", len(f))
	for _, fault := range f[:min(len(f), shownFaults)] {
		text.WriteString("\n- " + fault.String())
	}
	if len(f) > shownFaults {
		fmt.Fprintf(&text, "\nand %d more", len(f)-shownFaults)
	}
	return text.String()
}

// Nearest returns up to n of the known names, those most like name first.
func Nearest(name string, known []string, n int) []string {
	const longestCompared = 200 // Edit distance is quadratic.
	name = strings.ToLower(name[:min(len(name), longestCompared)])
	byDistance := map[int][]string{}
	for _, other := range known {
		lower := strings.ToLower(other)
		distance := levenshtein.ComputeDistance(name, lower)
		if name != "" && (strings.Contains(lower, name) || strings.Contains(name, lower)) {
			distance /= 4 // A shortened name is nearer than its edit distance says.
		}
		byDistance[distance] = append(byDistance[distance], other)
	}
	var ranked []string
	for _, distance := range slices.Sorted(maps.Keys(byDistance)) {
		ranked = append(ranked, byDistance[distance]...)
	}
	return ranked[:min(n, len(ranked))]
}

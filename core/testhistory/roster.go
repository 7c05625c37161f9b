package testhistory

import "slices"

// roster numbers tests in the order in which they come.
type roster struct {
	ids     []identity
	numbers map[identity]int
}

func newRoster(size int) *roster {
	return &roster{make([]identity, 0, size), make(map[identity]int, size)}
}

func rosterOf(ids []identity) *roster {
	r := newRoster(len(ids))
	for _, id := range ids {
		r.number(id)
	}
	return r
}

func (r *roster) number(id identity) int {
	number, known := r.numbers[id]
	if !known {
		number = len(r.ids)
		r.ids, r.numbers[id] = append(r.ids, id), number
	}
	return number
}

// enrol returns the cycle's number for each test of the roster, and the cycle's tests with the new ones appended.
func (r *roster) enrol(known []identity) (numbers []int, all []identity) {
	numbers = make([]int, len(r.ids))
	isKnown := make([]bool, len(r.ids))
	for number, id := range known {
		if own, found := r.numbers[id]; found {
			numbers[own], isKnown[own] = number, true
		}
	}
	all = slices.Grow(known, max(0, len(r.ids)-len(known)))
	for own, id := range r.ids {
		if !isKnown[own] {
			numbers[own], all = len(all), append(all, id)
		}
	}
	return numbers, all
}

// enrol is roster.enrol for a stored cycle, to which it adds the new tests.
func (db *records) enrol(cycle string, tests *roster) []int {
	known := db.tests(cycle)
	numbers, all := tests.enrol(known)
	db.addTests(cycle, all, len(known))
	return numbers
}

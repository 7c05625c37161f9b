package review

import "fmt"

// Cost writes what the review's calls cost, at the prices that were set when it ran. It is empty where none were.
// A call with no price or no token count is never taken for free.
func (r *Review) Cost() string {
	total, priced := 0.0, 0
	for _, a := range r.Attempts {
		if a.Cost != nil {
			total, priced = total+*a.Cost, priced+1
		}
	}
	switch priced {
	case 0:
		return ""
	case len(r.Attempts):
		return Dollars(total)
	default:
		return "at least " + Dollars(total)
	}
}

// Dollars writes a sum in cents, or more finely where it is small.
func Dollars(sum float64) string {
	if 0 < sum && sum < 0.1 {
		return fmt.Sprintf("$%.4f", sum)
	}
	return fmt.Sprintf("$%.2f", sum)
}

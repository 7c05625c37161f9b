package report

import (
	"fmt"
	"strconv"
	"strings"
)

// HunkRange is a run of hunk indexes with both ends included. In JSON it is 3 or "0-41".
type HunkRange struct{ First, Last int }

// Ranges folds ascending indexes into the fewest ranges.
func Ranges(indexes []int) []HunkRange {
	var ranges []HunkRange
	for _, index := range indexes {
		if last := len(ranges) - 1; last >= 0 && index <= ranges[last].Last+1 {
			ranges[last].Last = index
		} else {
			ranges = append(ranges, HunkRange{index, index})
		}
	}
	return ranges
}

func (r HunkRange) String() string {
	if r.First == r.Last {
		return strconv.Itoa(r.First)
	}
	return fmt.Sprintf("%d-%d", r.First, r.Last)
}

// MarshalJSON writes a single hunk as a number and several as a string.
func (r HunkRange) MarshalJSON() ([]byte, error) {
	if r.First == r.Last {
		return []byte(r.String()), nil
	}
	return strconv.AppendQuote(nil, r.String()), nil
}

// UnmarshalJSON reads 3, "3" or "0-41".
func (r *HunkRange) UnmarshalJSON(data []byte) error {
	from, to, isRange := strings.Cut(strings.Trim(string(data), `"`), "-")
	if !isRange {
		to = from
	}
	first, firstErr := strconv.ParseUint(strings.TrimSpace(from), 10, 31)
	last, lastErr := strconv.ParseUint(strings.TrimSpace(to), 10, 31)
	if firstErr != nil || lastErr != nil || first > last {
		return fmt.Errorf(`%.40s is not a hunk index; give a number such as 3, or a rising range such as "0-41"`, data)
	}
	*r = HunkRange{int(first), int(last)}
	return nil
}

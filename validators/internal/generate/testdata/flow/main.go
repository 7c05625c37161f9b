// Command flow prints what it works out through every way in which Go leaves and enters a basic block.
package main

import (
	"fmt"
	"regexp"
	"runtime"
	"slices"
)

func main() {
	fmt.Println(overlappingLoops(1000), deep(20_000), recovered(), switching())
	fmt.Println(regexp.MustCompile(`(a|ab)(c|bcd)+d*`).FindAllString("abcdbcd acd", -1))
	fmt.Println(slices.Sorted(slices.Values([]float64{2.5, -1, 1e9})))
}

func overlappingLoops(n int) (sum int) {
	if n%2 == 0 {
		goto second
	}
first:
	sum += n
second:
	if n--; n%3 == 0 && n > 0 {
		goto first
	}
	if sum ^= n; n > 0 {
		goto second
	}
	return sum
}

// deep grows the stack, which unwinds and resumes it in the middle of a loop.
func deep(n int) (sum int) {
	for i := range 3 {
		if sum += i; i == 1 && n > 0 {
			sum += deep(n - 1)
		}
	}
	return sum
}

func recovered() (caught []int) {
	for i := range 5 {
		func() {
			defer func() {
				if recover() != nil {
					caught = append(caught, i)
				}
			}()
			fmt.Print(10/(i%2), []int{1, 2}[i], " ")
		}()
	}
	return caught
}

// switching resumes goroutines inside nested loops.
func switching() (sum int) {
	values := make(chan int)
	go func() {
		defer close(values)
	rows:
		for i := range 30 {
			for j := range 30 {
				if j > i {
					continue rows
				}
				values <- i * j
			}
		}
	}()
	for value := range values {
		if sum = (sum*31 + value) % 1_000_003; value%200 == 1 {
			runtime.GC()
		}
	}
	return sum
}

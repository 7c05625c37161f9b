package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// age is a duration flag that also takes days.
type age time.Duration

func (a *age) Type() string { return "age" }

func (a *age) String() string {
	if d := time.Duration(*a); d%day != 0 {
		return d.String()
	}
	return fmt.Sprintf("%dd", time.Duration(*a)/day)
}

func (a *age) Set(text string) error {
	d, err := time.ParseDuration(text)
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		d = time.Duration(days) * day
	}
	if err != nil || d < 0 {
		return errors.New("give days or hours, such as 30d, 12h or 1h30m")
	}
	*a = age(d)
	return nil
}

// retention is an age past which data is removed. Whoever means six months by 6m would lose all but six minutes of it.
type retention struct{ *age }

func retain(d *time.Duration) retention { return retention{(*age)(d)} }

func (r retention) Set(text string) error {
	if count, err := strconv.ParseFloat(strings.TrimSuffix(text, "m"), 64); err == nil && count > 0 && strings.HasSuffix(text, "m") {
		return errors.New("m may mean months or minutes; give days or hours, such as 180d, 12h or 0h30m")
	}
	return r.age.Set(text)
}

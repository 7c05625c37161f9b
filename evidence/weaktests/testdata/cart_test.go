package cart

import (
	"math/rand"
	"testing"
	"time"
)

func TestMain(m *testing.M) { m.Run() }

func TestNothing(t *testing.T) { // want test-without-assertion
	t.Parallel()
	t.Run("sub", func(t *testing.T) {
		t.Log(Total()) // t.Error("in a comment")
	})
}

func TestHelper(t *testing.T) { checkTotal(t, 1) }

func TestDirect(tt *testing.T) {
	if Total() != 1 {
		tt.Fatal("wrong")
	}
}

func TestAgain(tt *testing.T) { // want duplicate-test-body
	// Comments and layout do not count.
	if Total() != 1 {
		tt.Fatal("wrong")
	}
}

func TestWaits(t *testing.T) {
	time.Sleep(time.Second) // want fixed-wait
	deadline := time.Now().Add(time.Second)
	for !ready() {
		time.Sleep(time.Millisecond)
	}
	require.True(t, Expired(time.Now())) // want time-dependence
	require.NotZero(t, rand.Intn(9))     // want randomness
}

func TestSkipped(t *testing.T) {
	t.Skip("later") // want skipped-test
}

func TestShort(t *testing.T) {
	if testing.Short() {
		t.Skip()
	}
	assert.Equal(t, 2, Total())
}

func (s *Suite) TestMethod() { s.Equal(1, Total()) }

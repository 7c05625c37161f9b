package evidence

import (
	"slices"
	"testing"
)

func TestAValueThatAPathSpellsIsNotHiddenElsewhere(t *testing.T) {
	change := &Change{}
	change.Files = []File{{Path: "pkg/millwork/cassandra.go"}}
	if got := change.withoutPathWords([]string{"millwork", "thunderpine", "Cassandra"}); !slices.Equal(got, []string{"thunderpine"}) {
		t.Errorf("got %q", got)
	}
}

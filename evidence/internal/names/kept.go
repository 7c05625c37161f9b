package names

import (
	"encoding/binary"
	"strconv"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/evidence/base/memo"
	"github.com/qa-orch/qa-orch/evidence/git"
)

// maxKeptBytes bounds the source that the process keeps for later indexes.
const maxKeptBytes = 128 << 20

// kept holds files by path and blob id, so that a later change reads and parses only what differs.
var kept struct {
	sync.Mutex
	files map[git.Entry]*File
	bytes int
}

func keptFile(entry git.Entry) *File {
	kept.Lock()
	defer kept.Unlock()
	return kept.files[entry]
}

func keep(entry git.Entry, f *File) {
	kept.Lock()
	defer kept.Unlock()
	if kept.bytes += len(f.Text); kept.files == nil || kept.bytes > maxKeptBytes {
		kept.files, kept.bytes = map[git.Entry]*File{}, len(f.Text)
	}
	kept.files[entry] = f
}

// savedAs includes the repository, so that one cannot reach another's text by naming its blob.
func savedAs(home string, entry git.Entry) memo.Result {
	return memo.Of("indexed file", home, entry.Path, entry.ID)
}

// save keeps a file for this process, and its masked text and filter for later ones.
func save(home string, entry git.Entry, f *File) {
	keep(entry, f)
	words, _ := binary.Append(nil, binary.LittleEndian, []uint64(f.words))
	savedAs(home, entry).Put(strconv.FormatBool(f.Generated) + " " + strconv.Itoa(len(f.words)) + " " + string(words) + f.Text)
}

// recall is nil for a file that has to be read from git.
func recall(home string, entry git.Entry) *File {
	if f := keptFile(entry); f != nil {
		return f
	}
	saved, found := savedAs(home, entry).Get()
	if !found {
		return nil
	}
	fields := strings.SplitN(saved, " ", 3)
	count, _ := strconv.Atoi(fields[1])
	f := NewFile(entry.Path, fields[2][8*count:])
	f.Generated, f.words = fields[0] == "true", make(filter, count)
	_, _ = binary.Decode([]byte(fields[2][:8*count]), binary.LittleEndian, []uint64(f.words))
	keep(entry, f)
	return f
}

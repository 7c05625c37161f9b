package git

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"strings"
)

// A snapshot stores a stand-in for content that it must not hold or that is too large to read.
// The stand-in changes whenever the content does.
const (
	standInOpening = "qa-orch stand-in\n"
	standInFormat  = standInOpening + "size %d\nwithheld %t\nid %s\n"
	lfsOpening     = "version https://git-lfs.github.com/spec/v1\n"
	// pointerFormat is what Git LFS commits, so an untouched LFS file does not seem changed.
	pointerFormat = lfsOpening + "oid sha256:%s\nsize %d\n"
)

// StandIn says whether a snapshot's blob only stands for a file, how large that was, and whether it was withheld.
func (b Blob) StandIn() (size int64, withheld, isStandIn bool) {
	if !strings.HasPrefix(b.Text, standInOpening) {
		return 0, false, false
	}
	var id string
	_, err := fmt.Sscanf(b.Text, standInFormat, &size, &withheld, &id)
	exact := strings.TrimSuffix(b.Text, "\x00") == fmt.Sprintf(standInFormat, size, withheld, id)
	return size, withheld, err == nil && exact && IsID(id)
}

// Filtered says whether the blob is an LFS pointer or git-crypt's ciphertext, and not the file itself.
func (b Blob) Filtered() bool {
	if !strings.HasPrefix(b.Text, lfsOpening) {
		return strings.HasPrefix(b.Text, "\x00GITCRYPT\x00")
	}
	var id string
	var size int64
	_, err := fmt.Sscanf(b.Text, pointerFormat, &id, &size)
	return err == nil && IsID(id) && b.Text == fmt.Sprintf(pointerFormat, id, size)
}

func standIn(blob Blob, withheld bool, id string) string {
	text := fmt.Sprintf(standInFormat, blob.Size, withheld, id)
	if blob.Binary() {
		text += "\x00"
	}
	return text
}

// standInForFile hashes a file on disk. stored is what the index holds for it, if anything.
func standInForFile(path string, withheld bool, stored Blob) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	start, err := io.ReadAll(io.TeeReader(io.LimitReader(file, sniffSize), hash))
	if err != nil {
		return "", err
	}
	rest, err := io.Copy(hash, file)
	blob, sum := Blob{Size: int64(len(start)) + rest, Text: string(start)}, fmt.Sprintf("%x", hash.Sum(nil))
	if strings.HasPrefix(stored.Text, lfsOpening) {
		return fmt.Sprintf(pointerFormat, sum, blob.Size), err
	}
	return standIn(blob, withheld, sum), err
}

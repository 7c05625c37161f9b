package server

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	json "github.com/go-json-experiment/json/v1"
	"github.com/klauspost/compress/gzip"

	"github.com/qa-orch/qa-orch/cmd/internal/server/access"
	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/team"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// A backup is gzipped JSON lines: a backupHeader, and then each record. The gzip trailer shows a cut or damaged one.
const backupVersion = 1

type backupHeader struct {
	Version int `json:"qa_orch_server_backup"`
}

type backupRecord struct {
	Key   []byte `json:"key"`
	Value []byte `json:"value"`
}

// Export writes one consistent state of a store, and counts its records.
func Export(ctx context.Context, db store.Store, w io.Writer) (count int, err error) {
	packed, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // The level is valid.
	lines := json.NewEncoder(packed)
	err = db.View(ctx, func(tx *store.Tx) error {
		err := lines.Encode(backupHeader{backupVersion})
		for key := range tx.Scan(store.Range{}) {
			value, getErr := tx.Get(key)
			if err = cmp.Or(err, getErr, lines.Encode(backupRecord{[]byte(key), value}), ctx.Err()); err != nil {
				break
			}
			count++
		}
		return err
	})
	if err != nil {
		return 0, err // With no trailer, what was written cannot pass for a backup.
	} else if count == 0 {
		return 0, fault.Errorf("this server's store is empty; set QA_ORCHESTRATOR_DATA_DIR or QA_ORCHESTRATOR_DATABASE_URL as the server has them")
	}
	return count, packed.Close()
}

// Import restores a backup, whole or not at all, into a store that has no project yet.
func Import(ctx context.Context, db store.Store, r io.Reader) (count int, err error) {
	records, err := readBackup(r)
	if err != nil {
		return 0, err
	}
	err = db.Update(ctx, func(tx *store.Tx) (err error) {
		if _, found := tx.First(store.Range{Prefix: store.Directory}); found {
			return fault.Errorf("this server already holds projects, which an import would damage; import into an empty data folder or database")
		}
		restore, err := access.Restorer(tx)
		for _, record := range records {
			err = cmp.Or(err, restore(string(record.Key), record.Value))
		}
		return cmp.Or(err, team.Log(tx, team.Event{By: team.CallerOf(ctx).Name, Action: "backup/import"}))
	})
	if err == nil { // It also brings older records up to date.
		err = team.Service{Store: db}.Sweep(ctx, time.Now(), 0)
	}
	return len(records), err
}

func readBackup(r io.Reader) (records []backupRecord, err error) {
	var header backupHeader
	var lines *json.Decoder
	unpacked, err := gzip.NewReader(r)
	if err == nil {
		lines = json.NewDecoder(unpacked)
		err = lines.Decode(&header)
	}
	if err != nil || header.Version < 1 {
		return nil, fault.Errorf("this is not a backup that 'qa-orch serve export' wrote; exported test history goes to 'qa-orch tests import'")
	} else if header.Version > backupVersion {
		return nil, fault.Errorf("a newer release wrote this backup; upgrade qa-orch")
	}
	for {
		var record backupRecord
		if err := lines.Decode(&record); errors.Is(err, io.EOF) {
			return records, nil
		} else if err != nil {
			return nil, fault.Errorf("the backup is cut or damaged (%w), and nothing was imported; export it again", err)
		}
		records = append(records, record)
	}
}

package monitor

import (
	"context"
	"encoding/json"
	"time"

	"whatsnew/monitor/frontier"
	"whatsnew/store"
)

// A batch is written when it is large, or when enough would be lost in a crash.
const (
	batchPages = 1000
	batchBytes = 4 << 20
	batchAge   = 5 * time.Second

	busyBatchVisits = 32
	busyBatchAge    = 300 * time.Millisecond
)

// journal holds all that a pass has found, and writes it in batches.
type journal struct {
	*account
	epoch    int64
	record   store.Pass
	state    *siteState
	frontier *frontier.Frontier

	unwritten   store.Batch // versions, links, pictures and pending differences
	bodyBytes   int
	uncommitted int // visits
	committedAt time.Time
}

func (j *journal) batchIsDue() bool {
	age := j.now().Sub(j.committedAt)
	return j.frontier.Unwritten() >= batchPages || j.bodyBytes >= batchBytes || age >= batchAge ||
		age >= busyBatchAge && j.uncommitted >= busyBatchVisits
}

// commit writes all that the pass has found, with a settlement if one is given.
func (j *journal) commit(ctx context.Context, settlement *store.Settlement) (err error) {
	j.record.ActiveAt, j.record.Requests, j.record.Bytes = j.now(), int(j.requests.Load()), j.bytes.Load()
	if settlement != nil {
		settlement.At, settlement.Minor, settlement.Mentions = j.record.ActiveAt, j.state.Minor, j.state.Mentions
		j.state.Minor, j.state.Mentions = 0, nil
		j.record.Changes += len(settlement.Changes)
	}
	batch := j.unwritten
	j.unwritten, j.bodyBytes = store.Batch{}, 0
	j.frontier.Drain(&batch)
	batch.Epoch, batch.Pass, batch.Settlement = j.epoch, &j.record, settlement
	batch.Failing = j.state.SiteReported || j.state.PagesReported > 0
	if batch.State, err = json.Marshal(j.state); err != nil {
		return err
	}
	err = j.store.Commit(ctx, &batch)
	j.committedAt, j.uncommitted = j.now(), 0
	j.noteActivity()
	return err
}

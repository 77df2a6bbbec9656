package store

import (
	"context"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5"
)

// ErrClaimLost says that another process has claimed the site, or that it was deleted.
var ErrClaimLost = errors.New("another process has taken over the pass")

// Batch is what a pass has found since it last wrote. It is committed whole or not at all.
type Batch struct {
	Epoch   int64
	Pass    *Pass // with FinishedAt set, the batch ends the pass
	State   []byte
	Failing bool

	Pages      []*Page
	Outlines   map[int64]Outline // by page id: a new Depth, Role and Dormant for pages not in Pages
	Checks     map[int64][]Check // by first page id, up to ChecksPerRow each
	Links      []*Links
	Versions   []*Packed
	Pictures   []Picture
	Pending    []Pending
	Settlement *Settlement
}

// Commit writes a batch, unless the claim that it was made under is lost.
func (s *Store) Commit(ctx context.Context, b *Batch) error {
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		var statements pgx.Batch
		b.queuePass(&statements)
		b.queuePages(&statements)
		b.queuePictures(&statements)
		if err := tx.SendBatch(ctx, &statements).Close(); err != nil {
			return err
		}
		if err := b.copyRows(ctx, tx); err != nil || b.Settlement == nil {
			return err
		}
		return b.Settlement.write(ctx, tx, b.Pass)
	})
}

func (b *Batch) queuePass(statements *pgx.Batch) {
	p := b.Pass
	statements.Queue(`UPDATE sites SET state = $3, failing = $4, started_at = $5, running = NOT $6,
			requested = requested AND NOT $6, passes_done = passes_done + $6::integer
		WHERE id = $1 AND epoch = $2 RETURNING id`, p.SiteID, b.Epoch, b.State, b.Failing, p.StartedAt, p.FinishedAt != nil).
		QueryRow(func(row pgx.Row) error {
			err := row.Scan(nil)
			if errors.Is(err, pgx.ErrNoRows) {
				return ErrClaimLost
			}
			return err
		})
	statements.Queue(`INSERT INTO passes (`+passColumns+`)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, coalesce($15, '{}'::text[]), $16)
		ON CONFLICT (site_id, number) DO UPDATE SET (`+passColumns+`) = ROW (excluded.*)`,
		p.SiteID, p.Number, p.StartedAt, p.ActiveAt, p.FinishedAt, p.Baseline, p.Pages, p.Requests, p.NotModified,
		p.Bytes, p.SavedBytes, p.Errors, p.Changes, p.Failure, p.Notes, p.Warning)
}

// queuePages updates what is updated in place, and deletes the rows that COPY will
// write again, which is cheaper than an upsert.
func (b *Batch) queuePages(statements *pgx.Batch) {
	if len(b.Checks) > 0 {
		ids, data := make([]int64, 0, len(b.Checks)), make([][]byte, 0, len(b.Checks))
		for id, checks := range b.Checks {
			ids, data = append(ids, id), append(data, packChecks(checks))
		}
		statements.Queue(`INSERT INTO checks SELECT * FROM unnest($1::bigint[], $2::bytea[])
			ON CONFLICT (first_page_id) DO UPDATE SET data = excluded.data`, ids, data)
	}
	for id, o := range b.Outlines {
		statements.Queue(`UPDATE pages SET depth = $2, role = $3, dormant = $4 WHERE id = $1`, id, o.Depth, int16(o.Role), o.Dormant)
	}
	queueDelete(statements, `DELETE FROM pages WHERE id = ANY ($1)`, b.Pages, func(p *Page) int64 { return p.ID })
	queueDelete(statements, `DELETE FROM links WHERE page_id = ANY ($1)`, b.Links, func(l *Links) int64 { return l.pageID })
}

func queueDelete[T any](statements *pgx.Batch, sql string, rows []T, id func(T) int64) {
	if len(rows) == 0 {
		return
	}
	ids := make([]int64, len(rows))
	for i, row := range rows {
		ids[i] = id(row)
	}
	statements.Queue(sql, ids)
}

func (b *Batch) copyRows(ctx context.Context, tx pgx.Tx) error {
	if err := copyRows(ctx, tx, "pages", pageColumns, b.Pages, (*Page).values); err != nil {
		return err
	}
	if err := copyRows(ctx, tx, "links", `page_id, data`, b.Links, func(l *Links) []any { return []any{l.pageID, l.data} }); err != nil {
		return err
	}
	if err := copyRows(ctx, tx, "versions", `page_id, number, fetched_at, size, content_type, minor`, b.Versions, func(v *Packed) []any {
		return []any{v.PageID, v.Number, v.FetchedAt, v.Size, v.ContentType, v.Minor}
	}); err != nil {
		return err
	}
	if err := copyRows(ctx, tx, "bodies", `page_id, number, base, data`, b.Versions, func(v *Packed) []any {
		return []any{v.PageID, v.Number, v.base, v.data}
	}); err != nil {
		return err
	}
	return copyRows(ctx, tx, "pending", pendingColumns, b.Pending, func(p Pending) []any {
		return []any{p.PageID, string(p.Kind), p.DetectedAt, p.FromVersion, p.ToVersion, p.TextBefore, p.TextAfter, p.Target, p.Difference}
	})
}

// copyRows writes rows with COPY; columns is a list as SQL has it.
func copyRows[T any](ctx context.Context, tx pgx.Tx, table, columns string, rows []T, values func(T) []any) error {
	if len(rows) == 0 {
		return nil
	}
	_, err := tx.CopyFrom(ctx, pgx.Identifier{table}, strings.Fields(strings.ReplaceAll(columns, ",", " ")),
		pgx.CopyFromSlice(len(rows), func(i int) ([]any, error) { return values(rows[i]), nil }))
	return err
}

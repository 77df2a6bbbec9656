// Package migrations embeds the schema as numbered SQL files. A released file
// never changes: a change to the schema is a new file.
package migrations

import "embed"

// Files holds the migrations, in goose's format.
//
//go:embed *.sql
var Files embed.FS

// Package schemas holds the JSON Schemas of every message, the manifest and the
// report, in one directory for each version. A version only ever gains
// optional fields.
package schemas

import "embed"

// Files holds v1/NAME.schema.json.
//
//go:embed v1
var Files embed.FS

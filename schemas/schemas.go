// Package schemas holds the JSON Schemas of every message, the manifest and the
// report, and the OpenAPI document, in one directory for each version. A version only ever gains
// optional fields.
package schemas

import "embed"

// Files holds v1/NAME.schema.json and v1/openapi.json.
//
//go:embed v1
var Files embed.FS

package zarr

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
)

// Python writes these words for floats, and JSON has none. They pass through Go's parser as marked strings.
var nonFinite = [...]string{"NaN", "-Infinity", "Infinity"}

const mark = `"\u0000zarr `

// strict turns an object in Python's JSON into one that Go reads.
func strict(text []byte) (json.RawMessage, bool) {
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) || bytes.Contains(text, []byte(mark)) {
		return nil, false
	}
	if json.Valid(text) {
		return text, true
	}
	var out []byte
	for quoted := false; len(text) > 0; {
		word := text[:1]
		switch {
		case text[0] == '"':
			quoted = !quoted
		case quoted && text[0] == '\\':
			word = text[:min(2, len(text))]
		}
		out = append(out, word...)
		for _, name := range nonFinite {
			if !quoted && bytes.HasPrefix(text, []byte(name)) {
				out, word = append(out[:len(out)-1], mark+name+`"`...), text[:len(name)]
			}
		}
		text = text[len(word):]
	}
	return out, json.Valid(out)
}

// lenient is the inverse of strict.
func lenient(text json.RawMessage) string {
	out := string(text)
	for _, name := range nonFinite {
		out = strings.ReplaceAll(out, mark+name+`"`, name)
	}
	return out
}

// eachField visits the fields of an object in their order.
func eachField(object json.RawMessage, visit func(name string, value json.RawMessage)) error {
	d := json.NewDecoder(bytes.NewReader(object))
	if opening, err := d.Token(); err != nil || opening != json.Delim('{') {
		return errors.New("an object is missing")
	}
	for d.More() {
		token, err := d.Token()
		var value json.RawMessage
		if err = errors.Join(err, d.Decode(&value)); err != nil {
			return err
		}
		name, _ := token.(string)
		visit(name, value)
	}
	return nil
}

// decodeAll is json.Unmarshal for metadata in which an unknown field might change the meaning.
func decodeAll(text json.RawMessage, into any) error {
	d := json.NewDecoder(bytes.NewReader(text))
	d.DisallowUnknownFields()
	return d.Decode(into)
}
